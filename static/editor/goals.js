// Making a goal of a click on an element, or of its form being sent.

// What the experiment's goals pick on the page as it is shown now.
const clickGoalElements = () =>
  session.goals.filter((goal) => goal.selector).map((goal) => findAll(goal.selector)[0]);

// One selector that picks the element in the control and in every variant, or a goal would favour
// some of them.
const selectorInAllVariants = (element) => {
  const inEach = (look) =>
    session.variants.map((each) => {
      showLooks(each.changes);
      return look();
    });
  const candidates = inEach(() => element.isConnected && selectorFor(element, false));
  const works = (selector) => selector && inEach(() => picksOnly(selector, element)).every(Boolean);
  const selector = candidates.find(works);
  showLooks(variant.changes);
  return selector;
};

const goalControls = (picked) => {
  const element = picked.closest("a,button,[role=button]") || picked;
  const form = picked.closest("form");
  const [primary] = session.goals;
  const suggested = primary.unset ? primary.name : `Clicked ${shorten(element.innerText || element.localName)}`;
  const name = h("input", { value: suggested, maxLength: 200 });
  const isPrimary = h("input", { type: "checkbox", checked: primary.unset });
  const type = h("select", {}, h("option", { value: "click" }, "It is clicked"), form && h("option", { value: "form" }, "Its form is sent"));

  const save = async () => {
    const selector = selectorInAllVariants(type.value == "form" ? form : element);
    if (!selector) return say("This element cannot be found the same way in every variant. Give it an id, or choose another.", true);
    try {
      const trigger = { type: type.value, selector };
      session.goals = (await post({ action: "goal", name: name.value, primary: isPrimary.checked, trigger })).goals;
      select(picked);
      say(`The goal “${name.value}” is saved.`);
    } catch (error) {
      say(error.message, true);
    }
  };
  return [
    field("Name of the goal", name),
    field("Count a visitor when", type),
    h("label", { className: "check" }, isPrimary, "Make it the primary goal"),
    row(button("Save the goal", save, { className: "primary" }), button("Cancel", () => select(picked))),
  ];
};
