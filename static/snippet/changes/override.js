// Text, link and image changes alter nodes in place, so a framework still finds its own.

const overrides = new WeakMap();

// Sets an attribute, or with no name a text node's text, keeping the page's latest value for undo.
const override = (node, name, value) => {
  const read = () => (name ? node.getAttribute(name) : node.data);
  const write = (text) =>
    name
      ? text == null
        ? node.removeAttribute(name)
        : node.setAttribute(name, text)
      : (node.data = text);
  if (!overrides.has(node)) overrides.set(node, {});
  const record = (overrides.get(node)[name] ||= {
    undo: () => read() === record.ours && write(record.original),
  });
  const current = read();
  if (current !== record.ours) {
    // The parser adds the rest of a text that arrives in two packets to what is there.
    const isRest = !name && document.readyState == "loading" && current.startsWith(record.ours);
    record.original = isRest ? record.original + current.slice(record.ours.length) : current;
  }
  if (current !== value) write(value);
  record.ours = value;
  return record;
};

const overriding =
  (edit) =>
  (element, { selector, value }) => {
    const records = new Set();
    return {
      pinned: /\[(href|src|value)/.test(selector),
      keep: () => edit(element, value, (...target) => records.add(override(...target))),
      undo: () => records.forEach((record) => record.undo()),
    };
  };
