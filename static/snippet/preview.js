// A preview: one variant, shown to someone who is never counted.

const SELECTOR_WAIT_MILLISECONDS = 3e3;

const { subject, title, selectors, pages } = config.preview;
excluded = true;
isLate = false;

const tell = (kind, about, detail) =>
  post([{ type: "signal", kind, subject: about, detail: detail.slice(0, 500), age: 0 }]).catch(
    warn,
  );

let hasFailed;
reportError = (error, experiment, variant) => {
  if (hasFailed) return;
  hasFailed = true;
  note(String(error));
  tell("error", `${experiment.key}/${variant.key}`, String(error));
};

const isOnItsPage = () => matches(pages, { url: location.href });
const elsewhere = note("This page is not one that the experiment runs on.");

// Elements may render late, so a selector has a little while to match.
const checkSelectors = (deadline) => {
  if (!isOnItsPage()) return;
  const missing = selectors.filter(
    (selector) => !guarded(() => document.querySelector(selector))(),
  );
  const unmatched = missing.filter(
    (selector) =>
      ![...applied].some((entry) => entry.change.selector == selector && entry.edits.size),
  );
  if (unmatched.length && Date.now() < deadline) return setTimeout(checkSelectors, 200, deadline);
  if (unmatched.length) note(`Nothing on this page matches: ${unmatched.join(", ")}`);
  tell("selector", subject, unmatched.join("\n"));
};

onPage.push(() => (elsewhere.hidden = !selectors.length || isOnItsPage()));

const openPreview = () => {
  showBar(title);
  tell("tag", "", location.origin + location.pathname);
  checkSelectors(Date.now() + SELECTOR_WAIT_MILLISECONDS);
};
if (document.readyState == "loading") listen("DOMContentLoaded", () => setTimeout(openPreview));
else setTimeout(openPreview);
