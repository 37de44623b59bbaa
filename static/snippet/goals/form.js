// A form goal may name the form, something around it, or the button that submits it.

listen("submit", ({ target, submitter }) => {
  for (const { type, selector, key } of config.goals) {
    if (type == "form" && (target.closest(selector) || submitter?.closest(selector))) track(key);
  }
});
