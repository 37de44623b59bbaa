// Cookies cannot cross from one of the project's domains to another, so links carry the visitor.

const CARRIED = "liftwise_visitor";
const CARRY_MILLISECONDS = 12e4;

// A copied link must not make two people one: it works briefly, and in the same kind of browser.
const browserMark = fraction("", navigator.language, navigator.userAgent) * 2 ** 32;

carryVisitor = (url) => {
  const isListed = config.domains.some((domain) => isWithin(url.hostname, domain));
  if (isListed && mayCount() && !isWithin(url.hostname, cookieDomain() || location.hostname)) {
    const parcel = encodeURIComponent([Date.now(), browserMark, memory()].join(" "));
    url.search += `${url.search && "&"}${CARRIED}=${parcel}`;
  }
  return url;
};

// The address is changed only while the browser reads it, so goals and copies see the page's own.
const carryThrough = (element, attribute) => {
  const original = element?.getAttribute(attribute);
  if (!original) return;
  const url = carryVisitor(new URL(original, document.baseURI));
  const parcel = url.searchParams.get(CARRIED);
  if (!parcel) return;
  if (element.method == "get") {
    const field = Object.assign(document.createElement("input"), {
      type: "hidden",
      name: CARRIED,
      value: parcel,
    });
    element.append(field);
    return setTimeout(() => field.remove());
  }
  element.setAttribute(attribute, url);
  setTimeout(() => element.setAttribute(attribute, original));
};

for (const type of ["click", "auxclick"])
  listen(type, (event) => carryThrough(event.target.closest?.("a"), "href"));
listen("submit", (event) => carryThrough(event.target, "action"));

const [carriedAt, carriedMark, carried] = (takeParameter(CARRIED) || "").split(" ");
if (Date.now() - carriedAt < CARRY_MILLISECONDS && carriedMark == browserMark) {
  onStart.unshift(() => {
    const before = memory().get("id");
    new URLSearchParams(carried).forEach((value, key) => memory().set(key, value));
    memory().delete("linked");
    if (before && before != visitor()) send({ type: "link", visitor: before, user: visitor() });
  });
}
