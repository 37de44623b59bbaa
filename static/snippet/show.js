// Applies each experiment's variant, and undoes it where the experiment no longer belongs.

const shown = new Map();
let reportError = warn; // Replaced by errors.js and preview.js.

showVariants = (experiments, known) => {
  for (const experiment of experiments) {
    const variant = experiment.destinations ? experiment.decided : assign(experiment, known);
    const [before, undo] = shown.get(experiment) || [];
    if (variant == before) continue;
    undo?.();
    const report = (error) => reportError(error, experiment, variant);
    shown.set(experiment, [variant, variant?.changes && applyChanges(variant.changes, report)]);
  }
  refreshChanges();
};
