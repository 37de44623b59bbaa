// Style, hide and custom CSS changes are style sheets, which hold for elements yet to appear.

// In a layer, an important declaration beats the page's own, whatever their selectors.
sheets.style = ({ selector, value }) => {
  const declarations = Object.entries(value).map(([name, text]) => `${name}:${text}!important`);
  return addStyle(`@layer{${selector}{${declarations.join(";")}}}`);
};

sheets.hide = ({ selector }) => sheets.style({ selector, value: { display: "none" } });

sheets.css = ({ value }) => addStyle(value);
