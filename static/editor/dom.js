// The files of this folder share one scope with the snippet's changes/, and `session` is its
// argument: see experiments/dashboard/editor/script.py. They run on the customer's page.

// An element, built without markup so that names and texts stay text.
const h = (tag, properties = {}, ...children) => {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("aria-") || name == "role") element.setAttribute(name, value);
    else element[name] = value;
  }
  element.append(...children.flat().filter(Boolean));
  return element;
};

const button = (label, onclick, more) => h("button", { type: "button", onclick, ...more }, label);
const field = (label, control) => h("label", {}, h("span", {}, label), control);
const row = (...children) => h("div", { className: "row" }, ...children);

const shorten = (text, length = 40) => {
  const letters = [...text.trim().replace(/\s+/g, " ")];
  return letters.slice(0, length).join("") + (letters.length > length ? "…" : "");
};

const KINDS = { a: "Link", button: "Button", img: "Image", p: "Text", li: "List item", form: "Form" };

const describe = (element) => {
  const kind = /^h\d$/.test(element.localName) ? "Heading" : KINDS[element.localName] || "Element";
  const words = shorten(element.innerText || element.alt || String(element.value || ""));
  return words ? `${kind} “${words}”` : `${kind} <${element.localName}>`;
};

const findAll = (selector) => {
  try {
    return [...document.querySelectorAll(selector)];
  } catch {
    return [];
  }
};

// Our own corner of the page: outside <body>, above its dialogs, and safe from its styles.
const host = h("liftwise-editor", { popover: "manual" });
const shadow = host.attachShadow({ mode: "open" });

const mount = (...children) => {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(session.css);
  shadow.adoptedStyleSheets = [sheet];
  shadow.append(...children);
  for (const type of ["keydown", "keyup", "keypress", "click"]) {
    host.addEventListener(type, (event) => event.stopPropagation());
  }
  document.documentElement.append(host);
  host.showPopover?.();
};

const leave = () => delete sessionStorage.liftwise_tool;
