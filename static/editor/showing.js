// Puts a variant's changes on the page, with the code that visitors get.

const onPage = { script: [], rest: [] };
let onChangeError = () => {};

// Redoes only what differs, so that a variant's JavaScript does not run again at every key.
const showList = (shown, changes) => {
  let same = 0;
  while (same < shown.length && shown[same].text == JSON.stringify(changes[same])) same++;
  while (shown.length > same) shown.pop().undo();
  for (const change of changes.slice(same)) {
    shown.push({ text: JSON.stringify(change), undo: applyChanges([change], onChangeError) });
  }
};

const isScript = (change) => change.type == "javascript";

const showLooks = (changes) => {
  showList(onPage.rest, changes.filter((change) => !isScript(change)));
  refreshChanges();
};

const showChanges = (changes) => {
  showLooks(changes);
  showList(onPage.script, changes.filter(isScript));
  refreshChanges();
};

// A window of a phone's width follows the editor. A frame would not do: many pages forbid them.
const PHONE = "liftwise-phone";
const phoneChannel = new BroadcastChannel(`${PHONE}-${session.token}`);

const openPhone = () => {
  const address = new URL(location.href);
  address.hash += `${address.hash.includes("?") ? "&" : address.hash && "?"}liftwise-editor=${session.token}`;
  return open(address, PHONE, "popup,width=390,height=800");
};

const followEditor = () => {
  phoneChannel.onmessage = ({ data }) => data && showChanges(data);
  phoneChannel.postMessage(null);
};
