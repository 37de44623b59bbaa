// Only the first match moves: with a selector such as li:first-child, another then takes its place.
const moving = new WeakSet();

editors.move = (element, change) => {
  const home = new Comment();
  let target;
  let isSettled;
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
      // Until the page is parsed, the target may still gain children.
      if (!isSettled) target[change.position](element);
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
