// Ties the parts together for one page.
function start(tag, known) {
  const SHOWN_AS = "_address"; // in a file's query: the address that a router has given the page
  const page = JSON.parse(tag.dataset.page);
  const [real, root, book] = [window.location, new URL("../../", tag.src).href, addressBook(known)];
  const parse = (text, base) => (URL.canParse(text, base) ? new URL(text, base) : undefined);
  const [address, route] = [new URL(page.address), new URL(page.address).hash];
  const pathAt = (url) => (url?.href.startsWith(root) ? book.decoded(url.href.slice(root.length).replace(/[?#].*/, "")) : undefined);
  const write = document.write.bind(document);
  const { setAttribute } = Element.prototype;
  const arrivals = new Map();

  const site = {
    path: pathAt(new URL(real.href)),
    held: new Map(), // path → what its carrier holds
    missing: new Set(), // addresses that were wanted and are not in the copy
    fileAddress: (path) => root + path.split("/").map(encodeURIComponent).join("/"),
    base: () => (page.base ? new URL(page.base) : site.now()),

    now() {
      const shownAs = new URLSearchParams(real.search).get(SHOWN_AS);
      const url = (shownAs && parse(shownAs, address)) || new URL(address);
      return Object.assign(url.origin === address.origin ? url : new URL(address), { hash: real.hash }, !shownAs && real.search && { search: real.search });
    },

    // The file that a value names if it is a link which was fixed for the copy.
    pathBehind(value) {
      const isOnDisk = /^file:/i.test(value);
      const path = isOnDisk || !/^(?:[/#]|\w+:|$)|^[^#]*\?/.test(value) ? pathAt(parse(value, real.href)) : undefined;
      return path !== undefined && book.addressOf(path) ? path : undefined;
    },

    // An address as the site would see it.
    live(given) {
      const value = `${given === real ? site.now() : given}`.trim();
      const [path, url] = [site.pathBehind(value), parse(value, site.base())];
      if (path !== undefined) {
        const { search, hash } = new URL(value, real.href);
        const shownAs = new URLSearchParams(search).get(SHOWN_AS);
        return Object.assign(new URL(shownAs ?? search, book.addressOf(path)), hash && { hash });
      }
      if (url?.protocol !== "file:") return url;
      const rest = url.href.startsWith(root) ? url.href.slice(root.length) : url.href.replace(/^file:\/*(?:\w:\/)?/, "");
      return new URL(`/${rest}`, address);
    },

    thisFileAs(url) {
      const isSamePlace = url.pathname === address.pathname && (url.search || !address.search);
      const search = !isSamePlace ? `?${SHOWN_AS}=${encodeURIComponent(url.pathname + url.search)}` : url.search === address.search ? "" : url.search;
      return real.href.replace(/[?#].*/, "") + search + url.hash;
    },

    // Where the reader goes for an address, if it is in the copy.
    destination(url) {
      if (!/^https?:$/.test(url?.protocol)) return undefined;
      const { path = book.fileOf(url), search = "" } = book.pageOf(url) ?? {};
      return path && (path === site.path ? site.thisFileAs(url) : site.fileAddress(path) + search + url.hash);
    },

    carried(path) {
      if (site.held.has(path) || !known.carriers[path]) return Promise.resolve(site.held.get(path));
      if (!arrivals.has(path)) arrivals.set(path, loadCarrier(path));
      return arrivals.get(path);
    },

    noteMissing: (url) => void site.missing.add(url.href),

    lacks(url, method) {
      if (!/^https?:$/.test(url?.protocol)) return;
      site.noteMissing(url);
      reader.lacks(url, method);
    },
  };

  const carrierOf = (path) => site.fileAddress(`_site-mirror/scripts/${known.carriers[path]}`);

  function loadCarrier(path) {
    return new Promise((resolve) => {
      const script = document.createElementNS("http://www.w3.org/1999/xhtml", "script");
      setAttribute.call(script, "src", carrierOf(path));
      script.onload = script.onerror = () => (script.remove(), resolve(site.held.get(path)));
      document.documentElement.append(script);
    });
  }

  // The page's own modules, and data that a script cannot wait for, are read before the rest of the page.
  const written = new Set();
  function writeCarriers(paths) {
    const wanted = [...new Set(paths)].filter((path) => known.carriers[path] && !written.has(path));
    for (const path of wanted) written.add(path);
    write(wanted.map((path) => `<script src="${carrierOf(path)}" data-early></script>`).join(""));
  }

  function hold(path, file) {
    site.held.set(path, file);
    const script = document.currentScript;
    if (!script.hasAttribute("data-early")) return;
    script.remove();
    writeCarriers(modules.importsOf(path));
  }

  if (route && !real.hash) history.replaceState(null, "", route);
  const modules = moduleLoader(site, book, page.scopes);
  const reader = helpTheReader(site, book, known);
  const has = (value) => Boolean(site.destination(site.live(value)));
  window.__live = Object.assign(standInForLocation(site, book, reader), modules, { hold, has, missing: site.missing });
  answerRequests(site, book);
  startWorkersFromCarriers(site, book, known);
  standInForStorage(known);
  reader.listen(translateElements(site, book));

  // Scripts that take over a page expect to find in it only what the server sent.
  tag.previousElementSibling.remove();
  tag.remove();
  addEventListener("DOMContentLoaded", () => document.querySelector("noscript[data-as-shown]")?.remove());
  if (document.contentType !== "text/html") return;
  const blocking = Object.keys(known.blocking).filter((path) => [site.path, ""].includes(known.blocking[path]));
  writeCarriers([...(page.modules ?? []).map(modules.pathOf), ...blocking]);
  if (page.modules) write(`<script>document.currentScript.remove(); __live.start(${JSON.stringify(page.modules).replaceAll("<", "\\u003c")})</script>`);
}
