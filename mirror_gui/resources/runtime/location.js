// The address that scripts see, and every way in which they change it.
// `location` cannot be replaced, so each script was edited to read it through the function that this returns.
function standInForLocation(site, book, reader) {
  const real = window.location;
  let isLeaving = false;

  function go(value, how) {
    const url = site.live(value);
    const isJump = url?.href.includes("#") && url.href.split("#")[0] === site.now().href.split("#")[0];
    const file = url && (isJump ? url.hash || "#" : site.destination(url));
    if (file || !url || reader.mayLeaveFor(url)) real[how](file ?? url ?? value);
  }

  const location = Object.create(Location.prototype);
  const define = (name, how) => Object.defineProperty(location, name, { enumerable: true, ...how });
  define("assign", { value: (to) => go(to, "assign") });
  define("replace", { value: (to) => go(to, "replace") });
  define("reload", { value: () => real.reload() });
  define("toString", { value: () => site.now().href });
  define("ancestorOrigins", { value: real.ancestorOrigins });
  define("hash", { get: () => real.hash, set: (value) => (real.hash = value) });
  define("href", { get: () => site.now().href, set: location.assign });
  for (const part of ["origin", "protocol", "host", "hostname", "port", "pathname", "search"]) {
    const set = (value) => location.assign(Object.assign(site.now(), { [part]: value }));
    define(part, { get: () => site.now()[part], set });
  }

  const standIn = (owner) =>
    new Proxy({}, {
      get: (_, name) => (name === "location" ? location : owner[name]),
      set: (_, name, value) => (name === "location" ? location.assign(value) : (owner[name] = value), true),
    });
  const standIns = new Map([[real, location], [window, standIn(window)], [document, standIn(document)]]);

  const getters = {
    URL: () => site.now().href,
    documentURI: () => site.now().href,
    domain: () => site.now().hostname,
    baseURI: () => site.base().href,
  };
  for (const [name, get] of Object.entries(getters)) {
    Object.defineProperty(document, name, { get, set() {}, configurable: true });
  }
  window.origin = location.origin;

  // A move to another page is a plain load of its file, so Back and Reload need nothing of a router.
  for (const name of ["pushState", "replaceState"]) {
    const native = History.prototype[name];
    History.prototype[name] = function (state, title, to) {
      if (isLeaving) return;
      const url = (to == null ? undefined : site.live(to)) ?? site.now();
      const page = name === "pushState" && url.pathname !== site.now().pathname && book.pageOf(url);
      isLeaving = Boolean(page) && page.path !== site.path;
      if (isLeaving) real.assign(site.destination(url));
      else native.call(this, state, title, site.thisFileAs(url));
    };
  }
  // The router had begun to draw the next page.
  addEventListener("pageshow", (event) => event.persisted && isLeaving && real.reload());

  const { open } = window;
  window.open = (to, ...rest) => {
    const url = to ? site.live(to) : undefined;
    const file = url && site.destination(url);
    return file || !url || reader.mayLeaveFor(url) ? open.call(window, file ?? url ?? to, ...rest) : null;
  };

  const live = (value) => standIns.get(value) ?? value;
  live.to = (current, value) => (current === real ? (site.destination(site.live(value)) ?? `${site.live(value)}`) : value);
  return live;
}
