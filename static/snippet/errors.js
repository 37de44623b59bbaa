// Tells the dashboard of a variant's failing JavaScript, once a page.

const failed = new Set();

reportError = (error, experiment, variant) => {
  if (failed.has(variant)) return;
  failed.add(variant);
  warn(error);
  send({
    type: "signal",
    kind: "error",
    subject: `${experiment.key}/${variant.key}`,
    detail: String(error).slice(0, 500),
  });
};
