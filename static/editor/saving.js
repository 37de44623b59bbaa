// Every edit is saved by itself. What could not be saved stays here, and is tried again.

const QUIET_MILLISECONDS = 400;
const RETRY_MILLISECONDS = 5000;

const status = h("p", { role: "status", className: "status" });
const say = (text, bad) => Object.assign(status, { textContent: text, className: bad ? "status bad" : "status" });

const stored = new Map(session.variants.map(({ key, changes }) => [key, changes]));
const unsaved = () => session.variants.filter(({ key, changes }) => stored.get(key) != changes);

const post = async (body) => {
  let response;
  try {
    response = await fetch(session.endpoint, { method: "POST", body: JSON.stringify(body) });
  } catch {}
  if (!response || response.status >= 429) {
    throw Object.assign(Error("Liftwise cannot be reached."), { passing: true });
  }
  const answer = await response.json();
  if (!response.ok) throw Error(answer.errors.map((error) => error.message).join(" "));
  return answer;
};

// The tag loaded the editor, so the launch checklist need not wait for a visitor.
const reportTag = () => {
  const rows = [{ type: "signal", kind: "tag", subject: "", detail: location.origin + location.pathname, age: 0 }];
  fetch(session.collector, { method: "POST", body: JSON.stringify({ rows }) }).catch(console.warn);
};

let saveTimer;
let saving = Promise.resolve();

const saveAll = async () => {
  try {
    for (const { key, changes } of unsaved()) {
      await post({ action: "changes", variant: key, before: stored.get(key), changes });
      stored.set(key, changes);
    }
    if (!unsaved().length) say("All changes saved.");
  } catch (error) {
    say(`Not saved. ${error.message}`, true);
    if (error.passing) saveTimer = setTimeout(saveNow, RETRY_MILLISECONDS);
  }
};

const saveNow = () => {
  clearTimeout(saveTimer);
  return (saving = saving.then(saveAll));
};

const saveSoon = () => {
  say("Saving…");
  clearTimeout(saveTimer);
  saveTimer = setTimeout(saveNow, QUIET_MILLISECONDS);
};

addEventListener("beforeunload", (event) => unsaved().length && event.preventDefault());
