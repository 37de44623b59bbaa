// Applies a variant's changes and keeps them applied. The files of this folder need nothing from
// outside it.
//
// The observer runs after the browser has parsed or rendered an element and before it paints it,
// so the page never needs hiding.

const MAX_REFRESHES = 1000;

// By type: (element, change, onError) => {keep, undo, pinned}. `keep` is called after every change
// to the page; a pinned edit lasts even if its selector no longer matches.
const editors = {};
// By type: (change) => undo.
const sheets = {};
const applied = new Set();
let refreshes = 0;

const refreshChange = ({ change, edits, onError }) => {
  try {
    const elements = new Set(document.querySelectorAll(change.selector || "body"));
    edits.forEach((edit, element) => {
      if (elements.has(element) || (edit.pinned && element.isConnected)) return;
      edits.delete(element);
      edit.undo();
    });
    elements.forEach(
      (element) =>
        edits.has(element) || edits.set(element, editors[change.type](element, change, onError)),
    );
    edits.forEach((edit) => edit.keep());
  } catch (error) {
    onError(error);
  }
};

const refreshChanges = () => {
  observer.disconnect();
  applied.forEach(refreshChange);
  if (!applied.size) return;
  observer.observe(document, {
    subtree: true,
    childList: true,
    characterData: true,
    attributeFilter: ["class", "id", "href", "src", "srcset", "value"],
  });
};

// A page that answers each of our changes with its own must not freeze the tab.
const observer = new MutationObserver(() => {
  if (!refreshes++) setTimeout(() => (refreshes = 0));
  if (refreshes < MAX_REFRESHES) refreshChanges();
});

// Returns a function that undoes the changes. Call refreshChanges() after either.
const applyChanges = (changes, onError) => {
  const undos = changes.map((change) => {
    if (sheets[change.type]) return sheets[change.type](change);
    const entry = { change, edits: new Map(), onError };
    applied.add(entry);
    return () => {
      applied.delete(entry);
      entry.edits.forEach((edit) => edit.undo());
    };
  });
  return () => undos.reverse().forEach((undo) => undo());
};
