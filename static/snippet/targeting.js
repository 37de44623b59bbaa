// Runs the conditions that experiments/delivery/targeting.py compiles from rules.

// Finds the pieces between the stars from left to right; NUL marks both ends.
const like = (text, pattern) => {
  let start = 0;
  return `\0${pattern}\0`.split("*").every((piece) => {
    const found = `\0${text}\0`.indexOf(piece, start);
    start = found + piece.length;
    return found >= 0;
  });
};

const page = (url, [wantedHost, wantedPath, wantedFragment, ...parameters]) => {
  const [, host, path, query, fragment] = url.match(
    /(?:[a-z-]+:\/\/)?(?:www\.)?([^/?#]*)([^?#]*)\??([^#]*)#?(.*)/,
  );
  return (
    like(host, wantedHost) &&
    like(path.replace(/\/?$/, "/"), wantedPath) &&
    like(fragment, wantedFragment) &&
    parameters.every((wanted) => query.split("&").some((parameter) => like(parameter, wanted)))
  );
};

const tests = {
  like,
  page,
  above: (text, limit) => text > limit,
  below: (text, limit) => text < limit,
};

const matches = (conditions, known) =>
  conditions.every(([attribute, test, operands, negated]) => {
    const text = asText(known[attribute]);
    return negated != operands.some((operand) => text && tests[test](text, operand));
  });
