// Redirect tests. The exposure is sent from the original page, in the same way for every variant.

const LOOP_MILLISECONDS = 1e4;
const HIDDEN_MILLISECONDS = 3e3;

let leftFrom;
let reachedByRedirect;

const destinationOf = (redirect) => {
  const url = new URL(redirect);
  const isNew = (pair) => pair && !url.searchParams.has([...new URLSearchParams(pair).keys()][0]);
  url.search = [url.search.slice(1), ...location.search.slice(1).split("&").filter(isNew)]
    .filter(Boolean)
    .join("&");
  url.hash ||= location.hash;
  return carryVisitor?.(url) || url;
};

const leave = (redirect) => {
  const url = destinationOf(redirect);
  if (url.href == location.href) return false; // A control may name the page itself.
  leftFrom = location.href;
  if (url.href.split("#")[0] != leftFrom.split("#")[0]) {
    memory().set("redirected", Date.now());
    // The async tag, which has a deadline, never hides the page.
    if (!api.deadline) setTimeout(addStyle(":root{opacity:0!important}"), HIDDEN_MILLISECONDS);
  }
  location.replace(url);
  return true;
};

redirects = (experiments, known) => {
  if (leftFrom == location.href) return true;
  leftFrom = null;
  // A page that a redirect led to never redirects, or two pages could send a visitor to and fro.
  if (Date.now() - memory().get("redirected") < LOOP_MILLISECONDS)
    reachedByRedirect = location.href;
  memory().delete("redirected");
  return experiments.some((experiment) => {
    if (!experiment.destinations) return false;
    const isDestination = (url) =>
      experiment.destinations.some((pattern) => page(asText(url), pattern));
    // Without storage, the referrer is the only sign of a redirect.
    const cameBack =
      !mayCount() && (document.referrer == location.href || isDestination(document.referrer));
    const stays = isDestination(location.href) || cameBack || reachedByRedirect == location.href;
    // Analytics on the original page had no time to hear of the exposure.
    if (experiment.allocations && isDestination(location.href) && remembered(experiment)) {
      announce(experiment, remembered(experiment));
    }
    const variant = (experiment.decided = stays ? undefined : assign(experiment, known));
    return variant?.redirect && leave(variant.redirect);
  });
};
