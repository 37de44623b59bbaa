// The bar that tells a member of the team that they are looking at a preview.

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
const messages = styled("div", "", "");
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

const showBar = (title) => {
  messages.prepend(title);
  document.documentElement.append(bar);
};
