// The variant being edited, and undo.

let variant = session.variants[session.variant];
const past = [];
const future = [];
let lastEdit; // Typing in one field is one step.
let onEdited;

const showVariant = (next) => {
  variant = next;
  showChanges(variant.changes);
  phoneChannel.postMessage(variant.changes);
};

const changeOf = (type, element) =>
  variant.changes.findLast(
    (change) => change.type == type && (element ? findAll(change.selector).includes(element) : !change.selector),
  );

// A move or a new link can make an earlier selector pick another element, so those are renewed.
const withSelectorsRenewed = (changes) => {
  const picked = new Map(
    changes
      .filter((change) => change.selector && change.type != "move")
      .map((change) => [change, findAll(change.selector)]),
  );
  showLooks(changes);
  return changes.map((change) => {
    const [element, another] = picked.get(change) || [];
    const strayed = element?.isConnected && !another && !picksOnly(change.selector, element);
    return strayed ? { ...change, selector: selectorFor(element, false) } : change;
  });
};

const commit = (changes, name) => {
  if (!name || name != lastEdit) past.push([variant, variant.changes]);
  lastEdit = name;
  future.length = 0;
  // Moves go first, since the other selectors name elements where they end up.
  const ordered = changes.toSorted((a, b) => (b.type == "move") - (a.type == "move"));
  variant.changes = withSelectorsRenewed(ordered);
  showVariant(variant);
  saveSoon();
  onEdited();
};

// Sets the element's change of this type, or with no `fields` removes it.
const edit = (type, element, fields, name) => {
  const old = changeOf(type, element);
  const byAddress = type != "link" && !changeOf("link", element);
  const where = element && { selector: old?.selector ?? selectorFor(element, byAddress) };
  const next = fields ? [{ type, ...where, ...fields }] : [];
  const changes = old ? variant.changes.flatMap((each) => (each == old ? next : each)) : [...variant.changes, ...next];
  commit(changes, name);
};

const travel = (from, to) => {
  if (!from.length) return;
  const [target, changes] = from.pop();
  to.push([target, target.changes]);
  target.changes = changes;
  lastEdit = null;
  showVariant(target);
  saveSoon();
};
