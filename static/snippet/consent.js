// Whether this visitor may be remembered and counted.

let excluded = /bot\b(?<!cubot)|crawl|spider|lighthouse|google[-o]|-google/i.test(
  navigator.userAgent,
);
let refused; // On this page, in case the cookie is blocked.

const hasAgreed = (choice = readCookie("consent")) =>
  choice ? choice == "yes" : !config.requiresConsent;

// Reading cookies is slow, and an open memory shows that they allowed it earlier in this task.
const mayCount = () =>
  !refused && !excluded && (opened || (hasAgreed() && !readCookie("ignore") && canStore()));

const consent = (granted) => {
  refused = !granted;
  // Where counting is the default, a refusal must be kept, or each page would meet a new visitor.
  writeCookie("consent", granted ? "yes" : config.requiresConsent ? "" : "no");
  if (refused) {
    forgetVisitor();
    writeCookie("visitor", "");
    writeLocal("visitor");
    keepRows([]);
  }
  run();
};
