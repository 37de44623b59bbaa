// Who the visitor is, and when a visit begins.

const VISIT_MINUTES = 30;
let user;

const visitor = () => {
  if (!mayCount()) return null;
  if (!memory().has("id")) memory().set("id", randomId());
  return memory().get("id");
};

const forgetVisitor = () => [...memory().keys()].forEach((key) => memory().delete(key));

const noteVisit = () => {
  const minute = Math.floor(Date.now() / 6e4);
  const seen = memory().get("seen");
  const isNewVisit = minute - seen > VISIT_MINUTES;
  visitor();
  memory().set("seen", minute);
  noteLanding(isNewVisit);
  if (isNewVisit) {
    memory().set("returning", !!seen);
    memory().delete("linked");
    send({ type: "signal", kind: "tag", subject: "", detail: location.origin + location.pathname });
  }
};

// Linking once a visit brings in the variants that the user has met on other devices.
const linkUser = () => {
  if (!user || !mayCount()) return;
  const mark = fraction("", "user", user) * 2 ** 32;
  if ((memory().get("user") || mark) != mark) forgetVisitor();
  if (memory().has("linked")) return;
  memory().set("user", mark);
  memory().set("linked", 1);
  send({ type: "link", visitor: visitor(), user });
};

const identify = (id) => {
  user = String(id ?? "");
  linkUser();
};

const adopt = ({ variants = {}, taken }, rows) => {
  if (!rows.some((row) => row.user && row.visitor == visitor())) return;
  if (taken) {
    forgetVisitor();
    return linkUser();
  }
  for (const experiment of [...config.experiments, ...config.holdouts]) {
    const index = experiment.variants.findIndex(({ key }) => key === variants[experiment.key]);
    if (index >= 0 && experiment.allocations) memory().set(slotOf(experiment), index);
  }
};

const recipient = takeParameter("liftwise_recipient");
if (recipient) onStart.push(() => send({ type: "link", visitor: recipient, user: visitor() }));
