// The address that scripts see, and the ways in which they change it.
// `location` cannot be replaced, so each script was edited to read it through the function that this returns.
function standInForLocation(site) {
  const real = window.location;

  // Where a window goes for a value. Undefined if that is out of reach.
  function targetOf(value) {
    const url = site.live(value);
    if (!url) return value;
    return site.destination(url) ?? (mayLeaveFor(url) ? url.href : undefined);
  }

  // As `targetOf`, but a jump within this page does not load it again.
  function ownTargetOf(value) {
    const url = site.live(value);
    const isJump = url?.href.includes("#") && url.href.split("#")[0] === site.now().href.split("#")[0];
    return isJump ? url.hash || "#" : targetOf(value);
  }

  function go(where, target, how = "assign") {
    if (target === undefined) return;
    if (how === "replace") where.replace(target);
    else where.href = target;
  }

  const location = Object.create(Location.prototype);
  const define = (name, how) => Object.defineProperty(location, name, { enumerable: true, ...how });
  for (const how of ["assign", "replace"]) define(how, { value: (to) => go(real, ownTargetOf(to), how) });
  define("reload", { value: () => real.reload() });
  define("toString", { value: () => site.now().href });
  define("ancestorOrigins", { value: real.ancestorOrigins });
  define("hash", { get: () => real.hash, set: (value) => Reflect.set(real, "hash", value) });
  define("href", { get: () => site.now().href, set: location.assign });
  for (const part of ["origin", "protocol", "host", "hostname", "port", "pathname", "search"]) {
    const set = (value) => location.assign(Object.assign(site.now(), { [part]: value }));
    define(part, { get: () => site.now()[part], set });
  }

  // Stands in for the location of another window or frame, which a script may send elsewhere.
  function otherLocation(other) {
    const get = (_, name) => {
      if (name === "assign" || name === "replace") return (to) => go(other, targetOf(to), name);
      return typeof other[name] === "function" ? other[name].bind(other) : other[name];
    };
    const set = (_, name, value) => {
      if (name === "href") go(other, targetOf(value));
      else other[name] = value;
      return true;
    };
    return new Proxy({}, { get, set });
  }

  function withLocation(owner, itsLocation) {
    const get = (_, name) => (name === "location" ? itsLocation : owner[name]);
    const set = (_, name, value) =>
      name === "location" ? Reflect.set(itsLocation, "href", value) : Reflect.set(owner, name, value);
    return new Proxy({}, { get, set });
  }

  function isWindow(value) {
    try {
      return Boolean(value) && value.window === value;
    } catch {
      return false; // another window's location refuses every question
    }
  }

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

  const { open } = window;
  window.open = (to, ...rest) => {
    const target = to ? targetOf(to) : "";
    return target === undefined ? null : open.call(window, target, ...rest);
  };

  const standIns = new Map([[real, location]]);
  for (const owner of [window, document]) standIns.set(owner, withLocation(owner, location));

  function live(value) {
    if (standIns.has(value)) return standIns.get(value);
    return isWindow(value) ? withLocation(value, otherLocation(value.location)) : value;
  }
  // What `location = value` assigns. `current` shows whether that name is the window's own.
  live.to = (current, value) => (current === real ? (ownTargetOf(value) ?? "javascript:") : value);
  return live;
}
