// Style, hide and custom CSS changes are style sheets, which hold for elements yet to appear.

// In a layer, an important declaration beats the page's own, whatever their selectors. All share
// one layer: among several, the first would win, and a rollout would beat a later variant.
sheets.style = ({ selector, value }) => {
  const declarations = Object.entries(value).map(([name, text]) => `${name}:${text}!important`);
  return addStyle(`@layer liftwise{${selector}{${declarations.join(";")}}}`);
};

sheets.hide = ({ selector }) => sheets.style({ selector, value: { display: "none" } });

sheets.css = ({ value }) => addStyle(value);
