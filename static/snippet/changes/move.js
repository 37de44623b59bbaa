// Only the first match moves: with a selector such as li:first-child, another then takes its place.
const moving = new WeakSet();

editors.move = (element, change) => {
  const home = new Comment();
  let target;
  let isSettled;
  let lastChild;
  const edit = {
    keep() {
      if (!edit.pinned) {
        target = !moving.has(change) && document.querySelector(change.target);
        if (!target || element.contains(target)) return;
        edit.pinned = true;
        moving.add(change);
        forgiveMissingChildren(element.parentNode);
        element.before(home);
        homes.set(element, home);
      }
      if (!home.isConnected) return element.remove();
      if (isSettled) return;
      // Until the page is parsed, the target may still gain children. Those that later changes
      // add do not count, so its last child is noted once they have all run.
      if (target.lastChild !== lastChild) target[change.position](element);
      queueMicrotask(() => (lastChild = target.lastChild));
      isSettled = change.position != "append" || document.readyState != "loading";
    },
    undo() {
      if (!edit.pinned) return;
      moving.delete(change);
      homes.delete(element);
      home.replaceWith(element);
    },
  };
  return edit;
};
