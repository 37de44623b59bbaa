// Adds CSS and returns a function that removes it. A constructed sheet needs no nonce, and no
// framework's rendering can drop it.
const addStyle = (css) => {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  return () =>
    (document.adoptedStyleSheets = document.adoptedStyleSheets.filter((other) => other != sheet));
};
