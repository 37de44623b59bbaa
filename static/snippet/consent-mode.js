// Google Consent Mode. Only an update is the visitor's own choice: a default may be meant for
// another region, and "denied" is set by default on every page before the stored choice is read.

// Consent may have been withdrawn on another subdomain, which cannot reach this one's storage.
if (!readCookie("consent")) {
  writeLocal("visitor");
  keepRows([]);
}

onMessage.push((message) => {
  const choice = message[0] == "consent" && message[1] == "update" && message[2].analytics_storage;
  if (choice) consent(choice == "granted");
});
