// A cookie is shared by a site's subdomains; localStorage outlives it in some browsers. Either may
// be blocked.

const prefix = `liftwise_${config.stem}_`;

const readCookie = (name) => {
  try {
    return document.cookie.match(`${prefix}${name}=([^;]*)`)[1];
  } catch {}
};

const writeCookie = (name, value, domain = cookieDomain()) => {
  try {
    document.cookie = `${prefix}${name}=${value};domain=${domain};path=/;samesite=lax;max-age=${value ? 3e7 : 0}`;
  } catch {}
};

// The widest domain that takes a cookie: example.co.uk, not co.uk.
let widestDomain;
const cookieDomain = () =>
  (widestDomain ||= location.hostname
    .split(".")
    .map((_, index, labels) => labels.slice(~index).join("."))
    .find((domain) => {
      writeCookie("probe", "1", domain);
      const taken = readCookie("probe");
      writeCookie("probe", "", domain);
      return taken;
    }));

const readLocal = (name) => {
  try {
    return localStorage.getItem(prefix + name);
  } catch {}
};

const writeLocal = (name, value) => {
  try {
    if (value) localStorage.setItem(prefix + name, value);
    else localStorage.removeItem(prefix + name);
    return true;
  } catch {}
};

let storageWorks;
const canStore = () =>
  (storageWorks ??= !!(cookieDomain() || (writeLocal("probe", "1") && writeLocal("probe"))));

// What is known of the visitor. It is read afresh in each task, since another tab may have changed
// it, and saved when that task ends.
let opened;
const memory = () => {
  if (!opened) {
    if (!mayCount()) return new URLSearchParams();
    opened = new URLSearchParams(readCookie("visitor") || readLocal("visitor") || "");
    queueMicrotask(() => {
      if (mayCount()) {
        writeCookie("visitor", opened);
        writeLocal("visitor", opened);
      }
      opened = null;
    });
  }
  return opened;
};
