// Keeps the report current without taking the reader's place in it.

const INTERVAL = 4000;
const report = () => document.getElementById("report");

function replace(next) {
  const old = report();
  if (next.dataset.status !== old.dataset.status) return location.reload();
  const focused = old.contains(document.activeElement) && document.activeElement.id;
  const places = [...old.querySelectorAll("[id]")].map(({ id, open, scrollLeft, scrollTop }) => ({
    id, open, scrollLeft, scrollTop,
  }));
  old.replaceWith(next);
  for (const { id, ...place } of places) Object.assign(document.getElementById(id) ?? {}, place);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

async function update() {
  const wanted = document.getElementById("keep-updating").checked;
  if (!wanted || document.hidden || !getSelection().isCollapsed) return;
  const response = await fetch(`?since=${report().dataset.version}`);
  // Signed out, or the link was revoked.
  if (response.redirected || response.status === 404) return location.reload();
  if (response.status !== 200) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  replace(page.getElementById("report"));
}

function schedule() {
  // A failed request leaves the report as it is until the next one.
  setTimeout(() => update().then(schedule, schedule), INTERVAL);
}

schedule();

let folded = [];
addEventListener("beforeprint", () => {
  folded = [...report().querySelectorAll("details:not([open])")];
  for (const details of folded) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of folded) details.open = false;
});
