// Listening at the window catches elements that render late, and clicks that the page stops from
// bubbling.

const trackClick = ({ target }) => {
  for (const goal of config.goals) {
    if (goal.type == "click" && target.closest?.(goal.selector)) track(goal.key);
  }
};

listen("click", trackClick);
listen("auxclick", (event) => event.button == 1 && trackClick(event));
