showBar("This preview link has expired. Copy a new one from the experiment's page.");
