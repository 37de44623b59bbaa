// A preview: one variant, shown to someone who is never counted, under a bar that says so.

const SELECTOR_WAIT_MILLISECONDS = 3e3;

const { subject, title, selectors, pages } = config.preview;
excluded = true;
isLate = false;

const styled = (tag, text, css) => {
  const element = Object.assign(document.createElement(tag), { textContent: text });
  element.style.cssText = css;
  return element;
};

const bar = document.createElement("liftwise-preview");
const panel = styled(
  "div",
  "",
  `all:initial;position:fixed;z-index:2147483647;left:12px;bottom:12px;box-sizing:border-box;
  max-width:min(calc(100vw - 24px),520px);display:flex;gap:16px;align-items:center;padding:12px 16px;
  border-radius:10px;background:#171a2b;color:#fff;box-shadow:0 4px 16px #0005;
  font:14px/1.4 system-ui,sans-serif;overflow-wrap:anywhere`,
);
const messages = styled("div", title, "");
const exit = styled(
  "button",
  "Exit preview",
  "flex:none;font:inherit;padding:6px 12px;border:0;border-radius:6px;background:#fff;color:#171a2b;cursor:pointer",
);
messages.setAttribute("role", "status");
exit.onclick = () => {
  delete sessionStorage.liftwise_tool;
  location.reload();
};
panel.append(messages, exit);
bar.attachShadow({ mode: "open" }).append(panel);

const note = (text) => messages.appendChild(styled("div", text, "margin-top:4px;color:#ffd479"));
const tell = (kind, about, detail) => post([{ type: "signal", kind, subject: about, detail: detail.slice(0, 500), age: 0 }]).catch(warn);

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
  const missing = selectors.filter((selector) => !guarded(() => document.querySelector(selector))());
  const unmatched = missing.filter((selector) => ![...applied].some((entry) => entry.change.selector == selector && entry.edits.size));
  if (unmatched.length && Date.now() < deadline) return setTimeout(checkSelectors, 200, deadline);
  if (unmatched.length) note(`Nothing on this page matches: ${unmatched.join(", ")}`);
  tell("selector", subject, unmatched.join("\n"));
};

onPage.push(() => (elsewhere.hidden = !selectors.length || isOnItsPage()));

const openPreview = () => {
  document.documentElement.append(bar);
  if (!subject) return;
  tell("tag", "", location.origin + location.pathname);
  checkSelectors(Date.now() + SELECTOR_WAIT_MILLISECONDS);
};
if (document.readyState == "loading") listen("DOMContentLoaded", () => setTimeout(openPreview));
else setTimeout(openPreview);
