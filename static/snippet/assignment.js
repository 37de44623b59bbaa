// Which variant the visitor gets. Only a running experiment has allocations; a paused or finished
// one names the variant that it `shows`.

const MAX_COOKIE = 3e3; // Past this, the oldest variant is forgotten.

// Set by context.js, group.js and holdout.js.
let contextOf;
let isOutsideGroup;
let isHeldOut;

const slotOf = (experiment) => "_" + experiment.salt.slice(0, 8);

const remembered = (experiment) => {
  const index = memory().get(slotOf(experiment));
  if (experiment.variants[index]) return +index;
};

const enrol = (experiment, known) => {
  if (!config.enrolling) return;
  const context = contextOf?.(experiment, known);
  const { allocations } = experiment;
  const [, allocation, weights] = allocations.find(([key]) => key == context) || allocations[0];
  const index = choose(experiment.salt, visitor(), weights);
  const reported = [...config.reported, ...experiment.segments];
  if (`${memory()}`.length > MAX_COOKIE) {
    memory().delete([...memory().keys()].find((key) => key[0] == "_"));
  }
  memory().set(slotOf(experiment), index);
  send({
    type: "exposure",
    visitor: visitor(),
    experiment: experiment.key,
    variant: experiment.variants[index].key,
    allocation,
    attributes: Object.fromEntries(reported.map((name) => [name, known[name]])),
    context,
  });
  return index;
};

const mayEnter = (experiment, known) =>
  matches(experiment.entry, known) &&
  !isOutsideGroup?.(experiment) &&
  fraction(experiment.salt, "entry", visitor()) < experiment.share &&
  !isHeldOut?.(known);

const announced = new Set();
const announce = guarded((experiment, index) => {
  if (announced.has(experiment)) return;
  announced.add(experiment);
  (window.dataLayer ||= []).push({
    event: "liftwise_exposure",
    experiment_id: experiment.key,
    variant_id: experiment.variants[index].key,
  });
});

// The visitor's variant, or nothing if the experiment is not for this visitor on this page.
const assign = (experiment, known) => {
  if (isLate || !matches(experiment.rules, known)) return;
  if (!experiment.allocations) {
    return experiment.variants[experiment.heldBack && isHeldOut(known) ? 0 : experiment.shows];
  }
  if (!mayCount()) return;
  let index = remembered(experiment);
  if (index == null && mayEnter(experiment, known)) index = enrol(experiment, known);
  if (index >= 0) announce(experiment, index);
  return experiment.variants[index];
};
