// Pointing at the page's elements, without the page noticing.

let selected;
let hovered;
let onPick; // While it is unset, the page works as usual.

const hoverFrame = h("div", { className: "frame hover", hidden: true });
const selectedFrame = h("div", { className: "frame", hidden: true });

const place = (frame, element) => {
  const box = element?.getBoundingClientRect();
  frame.hidden = !box?.width;
  for (const side of box ? ["top", "left", "width", "height"] : []) frame.style[side] = `${box[side]}px`;
};

const followElements = () => {
  place(hoverFrame, onPick && hovered);
  place(selectedFrame, onPick && selected);
  requestAnimationFrame(followElements);
};

const pickable = ({ target }) =>
  target instanceof Element && target != host && document.body.contains(target)
    ? target.closest("svg") || target
    : null;

const watchPointer = () => {
  addEventListener("mouseover", (event) => (hovered = pickable(event)), true);
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "submit"]) {
    const intercept = (event) => {
      if (!onPick || !pickable(event)) return;
      event.preventDefault();
      event.stopImmediatePropagation();
      if (type == "click") onPick(pickable(event));
    };
    addEventListener(type, intercept, true);
  }
  followElements();
};

// The same choice, for a keyboard.
const elementList = (label, choose) => {
  const elements = findAll("h1,h2,h3,h4,p,a,button,img,li,input[type=submit],form,section")
    .filter((element) => element.getClientRects().length)
    .slice(0, 300);
  const list = h("select", {}, elements.map((element) => h("option", {}, describe(element))));
  const take = () => {
    elements[list.selectedIndex]?.scrollIntoView({ block: "center" });
    choose(elements[list.selectedIndex]);
  };
  return h("div", { className: "row end" }, field(label, list), button("Choose", take));
};
