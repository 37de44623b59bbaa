// A text change keeps the icons and markup around the words.

const wordsIn = (node) =>
  node.nodeType == 3
    ? node.data.trim()
      ? [node]
      : []
    : node.matches?.("svg,style,script,[aria-hidden=true]")
      ? []
      : [...node.childNodes].flatMap(wordsIn);

editors.text = overriding((element, value, set) => {
  if (element.matches("input")) return set(element, "value", value);
  const nodes = [...element.childNodes].flatMap(wordsIn);
  const main = nodes.find((node) => node.parentNode == element) || nodes[0];
  for (const node of nodes)
    set(node, "", node == main ? node.data.replace(/\S(.*\S)?/s, () => value.trim()) : "");
  if (!main && value.trim() && document.readyState != "loading")
    set(element.appendChild(new Text()), "", value);
});
