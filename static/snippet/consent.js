// Whether this visitor may be remembered and counted.

let excluded = /bot\b(?<!cubot)|crawl|spider|lighthouse|google-|-google/i.test(navigator.userAgent);
let choiceOnThisPage;

const mayCount = () => {
  const choice = readCookie("consent") || choiceOnThisPage;
  const agreed = choice ? choice == "yes" : !config.requiresConsent;
  return agreed && !excluded && !readCookie("ignore") && canStore();
};

const consent = (granted) => {
  choiceOnThisPage = granted ? "yes" : "no";
  // Where counting is the default, a refusal must be kept, or each page would meet a new visitor.
  writeCookie("consent", granted || !config.requiresConsent ? choiceOnThisPage : "");
  if (!granted) {
    forgetVisitor();
    writeCookie("visitor", "");
    writeLocal("visitor");
    keepRows([]);
    started = false;
  }
  run();
};
