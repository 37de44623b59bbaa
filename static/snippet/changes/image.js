// Any srcset goes, since the browser would prefer it to the new image.
editors.image = overriding((element, value, set) => {
  for (const source of element.closest("picture")?.children || [element])
    set(source, "srcset", null);
  set(element, "src", value);
});
