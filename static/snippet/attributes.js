// What targeting rules and segments can ask about the visitor.

const ownAttributes = {};

const asText = (value) =>
  String(value ?? "")
    .trim()
    .toLowerCase();

const isWithin = (host, domain) => `.${host}`.endsWith(`.${domain}`);

const device =
  /ipad|tablet|android(?!.*mobi)/i.test(navigator.userAgent) ||
  (/macintosh/i.test(navigator.userAgent) && navigator.maxTouchPoints > 1)
    ? "tablet"
    : /mobi/i.test(navigator.userAgent)
      ? "mobile"
      : "desktop";

// Read now: a single-page app may have moved on by the time consent is given.
let arrival = Object.fromEntries(new URLSearchParams(location.search));

// The referrer and UTM parameters of the page on which a visit began hold for all of it.
const noteLanding = (isNewVisit) => {
  if (isNewVisit || arrival.utm_source) {
    const host = document.referrer.split(/[/:]+/)[1];
    const isOurs = [cookieDomain() || location.hostname, ...config.domains].some((domain) =>
      isWithin(host, domain),
    );
    arrival.referrer = isOurs ? "" : document.referrer;
    arrival.ad_click = Object.keys(arrival).find((name) => /^(gcl|[gw]bra|msclk)id/.test(name));
    for (const name of config.landing) memory().set(name, (arrival[name] || "").slice(0, 200));
  }
  arrival = {};
};

let attributes = () => ({
  ...Object.fromEntries(config.landing.map((name) => [name, memory().get(name)])),
  url: location.href,
  device,
  language: navigator.language,
  returning: memory().get("returning") == "true",
  ...ownAttributes,
});
