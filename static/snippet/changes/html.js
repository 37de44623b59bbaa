// The page's own children, and any that it adds later, wait outside the document for an undo.
editors.html = (element, { selector, value }) => {
  const originals = new DocumentFragment();
  const marker = new Comment();
  const isApplied = () => marker.parentNode == element;
  // The new HTML may itself match the selector.
  const isNested = element.parentElement?.closest(selector);
  forgiveMissingChildren(element);
  return {
    keep() {
      if (isNested) return;
      if (!isApplied()) {
        originals.replaceChildren(...element.childNodes);
        element.innerHTML = value;
        element.append(marker);
      }
      while (marker.nextSibling) originals.append(marker.nextSibling);
    },
    undo: () => isApplied() && element.replaceChildren(originals),
  };
};
