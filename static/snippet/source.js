// The twin of source_of in experiments/delivery/targeting.py. The collector works the source out
// for reports, so the browser needs this only to target or to choose by it.

const plainAttributes = attributes;

attributes = () => {
  const known = plainAttributes();
  const row = config.sources.find(([, name, found]) => asText(known[name]).match(found));
  return { source: row ? row[0] : "direct", ...known };
};
