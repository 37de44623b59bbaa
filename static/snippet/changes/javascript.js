// Custom JavaScript. Each piece is a script of its own, so a syntax error in it stops nothing else.

const { nonce } = document.currentScript;
const compiled = new WeakMap();
let scriptCount = 0;

const compile = (code, onError) => {
  const name = `liftwise-variant-${++scriptCount}.js`;
  const tag = Object.assign(document.createElement("script"), { nonce });
  let failure = "The page's content security policy blocked the variant's JavaScript.";
  const noteFailure = (event) => {
    failure = event.message;
    event.preventDefault();
  };
  tag.text = `document.currentScript.run=function(element){${code}\n}\n//# sourceURL=${name}`;
  addEventListener("error", noteFailure);
  document.documentElement.append(tag);
  removeEventListener("error", noteFailure);
  tag.remove();
  for (const type of ["error", "unhandledrejection"]) {
    addEventListener(
      type,
      ({ error, reason = error }) => reason?.stack?.includes(name) && onError(reason),
    );
  }
  if (!tag.run) onError(failure);
  return tag.run;
};

editors.javascript = (element, change, onError) => {
  let hasRun;
  let cleanUp;
  return {
    pinned: true,
    keep() {
      if (hasRun || (!change.selector && document.readyState == "loading")) return;
      hasRun = true;
      if (!compiled.has(change)) compiled.set(change, compile(change.value, onError));
      cleanUp = compiled.get(change)?.(element);
    },
    undo() {
      try {
        if (typeof cleanUp == "function") cleanUp();
      } catch (error) {
        onError(error);
      }
    },
  };
};
