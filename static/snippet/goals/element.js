// Click and form goals. Listening at the window catches elements that render late, and events that
// the page stops from bubbling.

const trackElements = (type, ...elements) => {
  for (const goal of config.goals) {
    if (goal.type == type && elements.some((element) => element?.closest?.(goal.selector)))
      track(goal.key);
  }
};

listen("click", (event) => trackElements("click", event.target));
listen("auxclick", (event) => event.button == 1 && trackElements("click", event.target));
listen("submit", (event) => trackElements("form", event.target, event.submitter));
