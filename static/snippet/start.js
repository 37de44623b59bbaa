// The public functions, and the calls that the tag's stub has kept for them.

const variantOf = (key) => {
  const experiment = config.experiments.find((other) => other.key == key);
  if (!experiment || isSuspended) return experiment?.variants[0];
  greet();
  return assign(experiment, attributes()) || experiment.variants[0];
};

const functions = {
  variant: (key) => variantOf(key)?.key ?? null,
  payload: (key) => variantOf(key)?.payload ?? null,
  set(values) {
    Object.assign(ownAttributes, values);
    run();
  },
  ready: (callback) => callback(),
  track,
  identify,
  consent,
  visitor,
};
// While a preview loads, the stub goes on keeping calls for it.
if (!isSuspended || !api.queue) for (const name in functions) api[name] = guarded(functions[name]);

// What describes the visitor comes before the first exposure; what the visitor did comes after.
const replay = (pattern) =>
  api.queue?.forEach(([name, ...values]) => pattern.test(name) && api[name](...values));

if (!isSuspended) {
  replay(/set|consent|identify/);
  watchPage();
  replay(/track|ready/);
}
