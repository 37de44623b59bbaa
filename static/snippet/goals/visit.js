// Page-visit goals count on arriving at a matching page, not again while the visitor stays on it.

const visiting = new Map();

onPage.push(() => {
  if (document.prerendering || !mayCount()) return;
  for (const goal of config.goals) {
    const path = goal.page && page(asText(location.href), goal.page) && location.pathname;
    if (path && path != visiting.get(goal)) track(goal.key);
    visiting.set(goal, path);
  }
});

listen("prerenderingchange", run);
