editors.link = overriding((element, value, set) =>
  set(element.closest("a") || element, "href", value),
);
