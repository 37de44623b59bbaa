// The holdout is an experiment whose control is kept out of all the others.

isHeldOut = (known) =>
  mayCount() &&
  config.holdouts.some((holdout) => (remembered(holdout) ?? enrol(holdout, known)) === 0);
