// The editor's panel, and its start.

const CHANGE_NAMES = { text: "Text", html: "HTML", link: "Link", image: "Image", style: "Style", hide: "Hidden", move: "Moved", css: "Custom CSS", javascript: "Custom JavaScript" };

const inspector = h("section", { tabIndex: -1, "aria-label": "Selected element" });
const variantButtons = h("div", { className: "row variants", role: "group", "aria-label": "Variant" });
const changeList = h("section", { "aria-label": "Changes" });
const code = h("details");
const undoButton = button("Undo", () => revisit(past, future));
const redoButton = button("Redo", () => revisit(future, past));
const browseButton = button("Browse", () => browse(!!onPick), { title: "Use the page, to open a menu or go to another page" });

const showInspector = (...children) => {
  inspector.replaceChildren(...children.filter(Boolean));
  (inspector.querySelector("textarea") || inspector).focus();
};

const select = (element) => {
  selected = element?.isConnected ? element : null;
  lastEdit = null;
  onPick = select;
  browseButton.ariaPressed = "false";
  if (selected) return showInspector(...inspect(selected));
  showInspector(h("p", {}, "Click anything on the page to change it, or to count clicks on it."), elementList("Or choose an element", select));
};

const browse = (browsing) => {
  if (!browsing) return select();
  onPick = null;
  browseButton.ariaPressed = "true";
  inspector.replaceChildren(h("p", {}, "The page now works as usual. Press Browse again to go on editing."));
};

const showChangeList = () => {
  const item = (change) => {
    const element = findAll(change.selector)[0];
    const label = [CHANGE_NAMES[change.type], change.selector && (element ? describe(element) : `${change.selector} (not on this page)`)].filter(Boolean).join(": ");
    const remove = () => {
      commit(variant.changes.filter((other) => other != change));
      showAll();
    };
    return h("li", {}, element ? button(label, () => select(element), { className: "link" }) : h("span", {}, label), button("Remove", remove, { "aria-label": `Remove ${label}` }));
  };
  changeList.replaceChildren(h("h2", {}, `Changes in ${variant.name}`), h("ul", {}, variant.changes.map(item)));
  changeList.hidden = !variant.changes.length;
  undoButton.disabled = !past.length;
  redoButton.disabled = !future.length;
};

const showCode = () => {
  const area = (type, event) =>
    h("textarea", {
      className: "code",
      spellcheck: false,
      value: changeOf(type)?.value ?? "",
      [event]: ({ target: { value } }) => edit(type, null, value.trim() && { value }, type),
    });
  code.hidden = !variant.position;
  code.replaceChildren(h("summary", {}, "Custom CSS and JavaScript"), field("CSS", area("css", "oninput")), field("JavaScript, run when you leave this box", area("javascript", "onchange")));
};

const showAll = () => {
  const tab = (each) => {
    const choose = () => {
      showVariant(each);
      showAll();
    };
    return button(each.name, choose, { "aria-pressed": each == variant });
  };
  variantButtons.replaceChildren(...session.variants.map(tab));
  showChangeList();
  showCode();
  select(selected);
};

const revisit = (from, to) => {
  travel(from, to);
  showAll();
};

const onKey = (event) => {
  const isTyping = event.composedPath()[0].matches?.("input,textarea");
  if (event.key == "Escape" && onPick) select();
  if (event.key.toLowerCase() != "z" || !(event.ctrlKey || event.metaKey) || isTyping) return;
  event.preventDefault();
  (event.shiftKey ? redoButton : undoButton).click();
};

const finish = async () => {
  await saveNow();
  if (unsaved().length) return;
  leave();
  location.assign(session.back);
};

const openEditor = () => {
  const showPhone = () => openPhone() || say("Allow pop-ups for this site to see it at a phone's width.", true);
  const panel = h(
    "aside",
    { className: "panel", "aria-label": "Liftwise editor" },
    h("header", {}, h("strong", {}, session.experiment), button("⇄", () => panel.classList.toggle("other-side"), { "aria-label": "Move this panel to the other side" })),
    variantButtons,
    row(undoButton, redoButton, browseButton, button("Phone", showPhone, { title: "See it at a phone's width" })),
    h("div", { className: "body" }, inspector, changeList, code),
    h("footer", {}, status, button("Done", finish, { className: "primary" })),
  );
  mount(hoverFrame, selectedFrame, panel);
  onEdited = showChangeList;
  // After the save's own message, which would otherwise replace it.
  onChangeError = (error) => queueMicrotask(() => saveNow().then(() => say(`The variant failed: ${error}`, true)));
  phoneChannel.onmessage = () => phoneChannel.postMessage(variant.changes);
  addEventListener("keydown", onKey, true);
  watchPointer();
  showVariant(variant);
  showAll();
};

const begin = () => {
  applyChanges(session.rolledOut, console.warn);
  refreshChanges();
  if (window.name == PHONE) return followEditor();
  openEditor();
  reportTag();
};
if (document.readyState == "loading") addEventListener("DOMContentLoaded", begin);
else begin();
