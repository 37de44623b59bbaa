// Rows wait here, across pages, until the collector has answered. Sending one twice is harmless.

const MAX_WAITING = 300;
const MAX_ROWS = 100;
const MAX_CHARACTERS = 2e4; // Under the 64 KB of a keepalive request, in any alphabet.

let unstored = [];
let failures = 0;
let retry;
let flushing;

const waitingRows = () => [...(readLocal("outbox")?.split("\n") || []), ...unstored];

const keepRows = (lines) => {
  const stored = writeLocal("outbox", lines.join("\n"));
  if (!stored) writeLocal("outbox");
  unstored = stored ? [] : lines;
};

const post = (rows) =>
  fetch(`${server}/c/${config.key}`, {
    method: "POST",
    body: JSON.stringify({ rows }),
    keepalive: true,
  });

const send = (row) => {
  const line = JSON.stringify([Date.now(), row]);
  if (!mayCount() || line.length > MAX_CHARACTERS) return;
  unstored.push(line);
  flushSoon();
};

const flushSoon = () => (flushing ||= Promise.resolve().then(flush));

// Every request repeats the unanswered rows, so an event cannot overtake its exposure.
const flush = async () => {
  flushing = null;
  clearTimeout(retry);
  if (!mayCount()) return;
  const waiting = waitingRows().slice(0, MAX_WAITING);
  keepRows(waiting);
  let size = 0;
  const lines = waiting.filter(
    (line, index) => index < MAX_ROWS && (size += line.length) <= MAX_CHARACTERS,
  );
  if (!lines.length) return;
  try {
    const rows = lines.map((line) => {
      const [time, row] = JSON.parse(line);
      return { ...row, age: Math.max(0, Date.now() - time) };
    });
    const response = await post(rows);
    if (response.status == 429 || response.status >= 500) throw response;
    const answer = await response.json().catch(() => ({}));
    failures = 0;
    keepRows(waitingRows().filter((line) => !lines.includes(line)));
    if (!response.ok || answer.rejected?.length) warn(answer);
    adopt(answer, rows);
    if (lines.length < waiting.length) flushSoon();
  } catch {
    clearTimeout(retry);
    retry = setTimeout(flushSoon, Math.min(2 ** failures++, 300) * 500 * (1 + Math.random()));
  }
};

onStart.push(flushSoon);

const track = (goal, options) => {
  let { value, id, item } = options || {};
  if (value != null) value = isFinite(value) ? +value : warn(`${value} is not a number`);
  id = String(id ?? "") || randomId();
  send({ type: "event", visitor: visitor(), goal, id, value, item: item?.toString() });
};
