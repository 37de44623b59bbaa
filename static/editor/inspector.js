// What can be changed about the selected element.

const POSITIONS = { before: "Before", after: "After", prepend: "Inside, first", append: "Inside, last" };

const hexOf = (colour) => {
  const [red, green, blue, alpha = 1] = colour.match(/[\d.]+/g).map(Number);
  const channels = alpha ? [red, green, blue] : [255, 255, 255];
  return "#" + channels.map((each) => Math.round(each).toString(16).padStart(2, "0")).join("");
};

const valueField = (label, type, element, current, tag = "input") =>
  field(
    label,
    h(tag, {
      value: changeOf(type, element)?.value ?? current,
      oninput: ({ target: { value } }) =>
        edit(type, element, (value.trim() || type == "text") && { value }, type),
    }),
  );

const styleFields = (element) => {
  const now = getComputedStyle(element);
  const set = (property, text) => {
    const { [property]: _, ...others } = changeOf("style", element)?.value ?? {};
    const value = text ? { ...others, [property]: text } : others;
    edit("style", element, Object.keys(value).length && { value }, property);
  };
  const colour = (label, property) =>
    field(label, h("input", { type: "color", value: hexOf(now.getPropertyValue(property)), oninput: ({ target }) => set(property, target.value) }));
  const pixels = (label, property) =>
    field(label, h("input", { type: "number", min: 0, value: Math.round(parseFloat(now.getPropertyValue(property)) || 0), oninput: ({ target }) => set(property, target.value && `${target.value}px`) }));
  const choice = (label, property, options) =>
    field(
      label,
      h(
        "select",
        { onchange: ({ target }) => set(property, target.value) },
        Object.entries({ "": "As it is", ...options }).map(([value, name]) =>
          h("option", { value, selected: value == changeOf("style", element)?.value[property] }, name),
        ),
      ),
    );
  return h(
    "div",
    { className: "styles" },
    colour("Colour", "color"),
    colour("Background", "background-color"),
    pixels("Size", "font-size"),
    choice("Weight", "font-weight", { normal: "Normal", bold: "Bold" }),
    choice("Align", "text-align", { left: "Left", center: "Centre", right: "Right" }),
    pixels("Corners", "border-radius"),
  );
};

const move = (element, target, position) => {
  if (!target || element.contains(target)) return say("Choose an element outside this one.", true);
  const counted = clickGoalElements();
  const where = { selector: selectorFor(element, false), target: selectorFor(target, false) };
  commit([...variant.changes, { type: "move", ...where, position }]);
  if (clickGoalElements().some((each, index) => each != counted[index])) {
    travel(past, []);
    saveNow().then(() => say("That move would make a goal count another element, so it was undone. Give the goal's element an id first.", true));
  }
  select(element);
};

const moveControls = (element) => {
  const position = h("select", {}, Object.entries(POSITIONS).map(([value, name]) => h("option", { value }, name)));
  const finish = (target) => move(element, target, position.value);
  onPick = finish;
  return [
    h("p", {}, "Click the element that it should go beside."),
    field("Place it", position),
    elementList("Or choose that element", finish),
    row(button("Cancel", () => select(element))),
  ];
};

const inspect = (element) => {
  const link = element.closest("a");
  const image = element.matches("img");
  const words = element.matches("input") ? [element.value] : wordsIn(element).map((node) => node.data);
  const isBlock = element.querySelector("p,div,li,h1,h2,h3,h4,h5,h6,a,button");
  const hidden = changeOf("hide", element);
  const swap = (...controls) => showInspector(h("h2", {}, describe(element)), ...controls.flat());
  const outer = element.parentElement != document.body && element.parentElement;
  const toggleHidden = () => {
    edit("hide", element, !hidden && {});
    select(element);
  };
  const changes = variant.position && [
    !isBlock && (words.length || changeOf("text", element)) && valueField("Text", "text", element, words.join("").trim().replace(/\s+/g, " "), "textarea"),
    link && valueField("Link", "link", link, link.getAttribute("href") ?? ""),
    image && valueField("Image address", "image", element, element.getAttribute("src") ?? ""),
    styleFields(element),
    row(button(hidden ? "Show" : "Hide", toggleHidden), button("Move…", () => swap(moveControls(element)))),
  ];
  return [
    h("h2", {}, describe(element)),
    ...(changes || [h("p", {}, "The control is your page as it is. Switch to a variant to change it.")]),
    row(
      button("Count as a goal…", () => swap(goalControls(element))),
      outer && button("Select its container", () => select(outer)),
      button("Deselect", () => select()),
    ),
  ];
};
