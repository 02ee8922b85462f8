// Where this page is, on the site and on the disk, and what an address means when it is seen from here.
// `page` is what the page's tag says of it, and `root` is the file address of the copy's folder.
function locatePage(page, root, book) {
  const SHOWN_AS = "_address"; // in a file's query: the address that a router has given the page
  const real = window.location;
  const address = new URL(page.address);
  const withoutQuery = (href) => href.replace(/[?#].*/, "");
  const pathAt = (url) => (url?.href.startsWith(root) ? decoded(withoutQuery(url.href).slice(root.length)) : undefined);
  const fileAddress = (path) => root + path.split("/").map(encodeURIComponent).join("/");
  const ownPath = pathAt(real);

  // The live address of a file that was opened with a query and a fragment. Anyone can write those, so they
  // choose no more than a place on the same host.
  function shownAddress(usual, { search, hash }) {
    const shownAs = new URLSearchParams(search).get(SHOWN_AS);
    const asked = shownAs?.startsWith("/") && parseUrl(new URL(usual).origin + shownAs);
    const url = asked && !asked.pathname.startsWith("//") ? asked : new URL(usual);
    if (search && shownAs === null) url.search = search;
    url.hash = hash;
    return url;
  }

  const now = () => shownAddress(address, real);
  const base = () => (page.base ? new URL(page.base) : now());

  // The file that a value names if it is a link which was fixed for the copy.
  function pathBehind(value) {
    const isPlainlyRelative = !/^(?:[/#]|\w+:|$)|^[^#]*\?/.test(value);
    const path = isPlainlyRelative || /^file:/i.test(value) ? pathAt(parseUrl(value, real.href)) : undefined;
    return path !== undefined && book.addressOf(path) ? path : undefined;
  }

  // An address as the site would see it.
  function live(given) {
    const value = `${given === real ? now() : given}`.trim();
    const path = pathBehind(value);
    if (path !== undefined) return shownAddress(book.addressOf(path), new URL(value, real.href));
    const url = parseUrl(value, base());
    if (url?.protocol !== "file:") return url;
    const onDisk = url.href.startsWith(root) ? root : url.href.match(/^file:\/*(?:\w:\/)?/)[0];
    return new URL(`${address.origin}/${url.href.slice(onDisk.length)}`);
  }

  // The address under which this file shows itself as `url`.
  function thisFileAs(url) {
    const isSamePlace = url.pathname === address.pathname && (url.search || !address.search);
    const file = withoutQuery(real.href);
    if (!isSamePlace) return `${file}?${SHOWN_AS}=${encodeURIComponent(url.pathname + url.search)}${url.hash}`;
    return file + (url.search === address.search ? "" : url.search) + url.hash;
  }

  // Where the reader goes for an address, if it is in the copy.
  function destination(url) {
    if (!isWeb(url)) return undefined;
    const { path = book.fileOf(url), search = "" } = book.pageOf(url) ?? {};
    return path && (path === ownPath ? thisFileAs(url) : fileAddress(path) + search + url.hash);
  }

  if (address.hash && !real.hash) history.replaceState(null, "", address.hash); // the route that this file holds
  return { path: ownPath, fileAddress, now, base, pathBehind, live, thisFileAs, destination };
}
