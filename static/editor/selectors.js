// Names an element by what a redeploy leaves alone: what people called it, not what a build tool
// did, and its position only as a last resort.

const NAMING_ATTRIBUTES = ["data-liftwise", "data-testid", "data-test", "data-cy", "data-qa", "name"];
const MEANINGFUL_TAG = /^(h\d|main|nav|header|footer|form|aside|article|section|button|img|a)$/;
const GENERATED = [
  /\d{3}|[^\w-]/,
  /(^|[-_])(?=[a-z]*\d+[a-z])[a-z\d]{5,}($|[-_])/i, // A hash.
  /^(css|sc|jsx?|jss|svelte|ng|ember|astro|emotion|mui|radix|headlessui|react-aria)[-\d]|^_/i,
  /^(?=.{5,8}$)[a-z]*([A-Z][a-z]*){2,}$/, // styled-components.
];
const STATE = /^(is|has)-|(^|-)(active|open|hover|focus|selected|current|visible|hidden|load)/;
const UTILITY =
  /^-?([mp][trblxyse]?|[wh]|m(in|ax)|text|bg|font|flex|grid|gap|col|row|items|justify|rounded|border|shadow|leading|tracking|space|d|z|block|inline|relative|absolute)(-|$)/;
// A CSS module's class, such as Hero_title__a1B2c, starts the same in every build.
const MODULE = /^([A-Za-z][\w-]*_[\w-]+__)[\w-]{5}$|^(_[A-Za-z][A-Za-z-]+_)[a-z\d]{5}_\d+$/;

const isWritten = (name) => !GENERATED.some((pattern) => pattern.test(name));
const quoted = (text) => `"${text.replace(/["\\]/g, "\\$&")}"`;

// Selectors for the element by itself, best first.
const namesOf = (element, byAddress) => {
  const tag = CSS.escape(element.localName);
  const withAttribute = (name) => {
    const value = element.getAttribute(name);
    return value && /^.{1,80}$/.test(value) && `${tag}[${name}=${quoted(value)}]`;
  };
  const classes = [...element.classList].map((name) => {
    const stem = name.match(MODULE)?.slice(1).join("");
    if (stem) return `${tag}[class*=${quoted(stem)}]`;
    return isWritten(name) && !STATE.test(name) && !UTILITY.test(name) && `${tag}.${CSS.escape(name)}`;
  });
  const id = element.getAttribute("id");
  return [
    id && isWritten(id) && `#${CSS.escape(id)}`,
    ...NAMING_ATTRIBUTES.map(withAttribute),
    ...classes,
    byAddress && !element.search && withAttribute("href"),
    withAttribute("aria-label"),
    MEANINGFUL_TAG.test(tag) && tag,
  ].filter(Boolean);
};

const picksOnly = (selector, element) => {
  const found = findAll(selector);
  return found.length == 1 && found[0] == element;
};

// `byAddress` allows naming a link by where it leads, which is safe unless a variant changes that.
const selectorFor = (element, byAddress) => {
  if (element == document.body || !element.parentElement) return element.localName;
  const tag = CSS.escape(element.localName);
  const own = namesOf(element, byAddress);
  const candidates = [...own];
  for (let outer = element.parentElement; outer; outer = outer.parentElement) {
    for (const name of namesOf(outer, false)) {
      candidates.push(...[...own, tag].map((inner) => `${name} ${inner}`));
    }
  }
  const named = candidates.find((selector) => picksOnly(selector, element));
  if (named) return named;
  const siblings = [...element.parentElement.children].filter((e) => e.localName == element.localName);
  const position = siblings.length > 1 ? `:nth-of-type(${siblings.indexOf(element) + 1})` : "";
  return `${selectorFor(element.parentElement, false)} > ${tag}${position}`;
};
