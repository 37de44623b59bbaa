// Keeps the page in step with the visitor's variants as the address and attributes change.

// The async tag gives a deadline, after which a change would be seen to happen.
let isLate = performance.now() > api.deadline;
let isReady;
let isSuspended;
let address;
const firstPath = location.pathname;

// Set by show.js, redirect.js and domains.js.
let showVariants;
let redirects;
let carryVisitor;

const greet = () => {
  if (!mayCount()) return;
  onStart.splice(0).forEach((action) => action());
  noteVisit();
  linkUser();
};

const run = guarded(() => {
  if (!isReady) return;
  address = location.href;
  isLate &&= location.pathname == firstPath;
  greet();
  const known = attributes();
  // A rule such as "plan is not pro" holds for everyone until the page has set its attributes.
  const isEarly = document.readyState == "loading" && !Object.keys(ownAttributes).length;
  const automatic = config.experiments.filter(
    (experiment) => experiment.automatic && !(experiment.waits && isEarly),
  );
  if (redirects?.(automatic, known)) return;
  showVariants?.(automatic, known);
  onPage.forEach((action) => action());
});

const watchPage = () => {
  for (const method of ["pushState", "replaceState"]) {
    const original = history[method];
    history[method] = function (...values) {
      original.apply(this, values);
      if (address != location.href) run();
    };
  }
  listen("popstate", run);
  listen("DOMContentLoaded", run);
  isReady = true;
  run();
};
