// The files of this folder share one scope, with `config` as its argument: see snippet.py.

const script = document.currentScript;
const server = new URL(script.src).origin;
const api = (window.liftwise ||= {});
if (api.loaded && !config.preview) return; // The tag is on the page twice.
api.loaded = true;

// Parts that only some projects need join in through these lists.
const onStart = []; // once the visitor may be counted
const onPage = []; // after each look at the page, which may still be the same page

const warn = (problem) => console.warn("Liftwise:", problem);

// Nothing of ours may throw into the page.
const guarded =
  (action) =>
  (...values) => {
    try {
      return action(...values);
    } catch (error) {
      warn(error);
    }
  };

const listen = (type, listener) => addEventListener(type, guarded(listener), true);

const randomId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

// Takes `name=value` out of the address bar, so that it is not shared or bookmarked.
const takeParameter = (name) => {
  const found = location.href.match(`([?&#])${name}=([^&#]*)(&?)`);
  if (!found) return;
  history.replaceState(history.state, "", location.href.replace(found[0], found[3] && found[1]));
  return new URLSearchParams("value=" + found[2]).get("value");
};
