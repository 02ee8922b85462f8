// Which file of the copy an address leads to, and the reverse. `known` is made by address_book.py.
function addressBook(known) {
  const SIZES = /^(?:w|h|width|height|q|quality|dpr|size|format|fm|fit|resize|auto)=/i;
  const ignored = new RegExp(`^(?:${known.ignored.join("|")})(?:=|$)`, "i");
  const stamp = new RegExp(`^(?:${known.stamp}|.*=(?:\\d{13}|0\\.\\d{10,}))$`, "i");
  const home = new URL(known.origin);
  const isOwn = (url) => url.host === home.host || known.aliases.includes(url.host);
  const isPage = (path) => /\.x?html?$/i.test(path);

  const placeOf = (url) => (isOwn(url) ? "" : `//${url.host}`) + decoded(url.pathname);
  const pairsOf = (query) => query.split("&").map(decoded).filter((pair) => pair && !ignored.test(pair));
  const spelling = (pairs, without) => pairs.filter((pair) => !without?.test(pair)).sort().join("&");

  const filesAt = new Map(); // an address without its query → its files, each with the query's pairs
  const addresses = new Map(); // path → address

  // A large site's book takes some milliseconds to read, and many pages never ask it anything.
  function read() {
    if (addresses.size) return;
    for (const [folder, names] of [...Object.entries(known.files), ...Object.entries(known.otherNames)]) {
      for (const [name, given] of Object.entries(names)) {
        const address = folder + name;
        const path = !given || given[0] === "/" ? address.slice(1) + (given ? given.slice(1) : "") : given;
        const [, host = "", place, query] = address.match(/^(?:https?:(\/\/[^/]*))?([^?]*)\??(.*)/);
        const key = host + decoded(place);
        filesAt.set(key, [...(filesAt.get(key) ?? []), { path, pairs: query ? pairsOf(query) : [] }]);
        if (!addresses.has(path)) addresses.set(path, host ? address : known.origin + address);
      }
    }
  }

  function lookUp(place, pairs, without) {
    read();
    const wanted = spelling(pairs, without);
    return filesAt.get(place)?.findLast((each) => spelling(each.pairs, without) === wanted)?.path;
  }

  // A server that joins scripts to order may have sent the wanted ones along with others.
  function largerBundle(place, pairs) {
    const wordsOf = (all) => spelling(all, stamp).split(/\W+/);
    const wanted = wordsOf(pairs);
    const fitting = (filesAt.get(place) ?? []).filter(({ path, pairs }) => {
      const words = wordsOf(pairs);
      return /\.(?:js|css)$/.test(path) && wanted.every((word) => words.includes(word));
    });
    return fitting.sort((a, b) => wordsOf(a.pairs).length - wordsOf(b.pairs).length)[0]?.path;
  }

  function fileOf(url, isPicture) {
    const [place, pairs] = [placeOf(url), pairsOf(url.search.slice(1))];
    const exact = lookUp(place, pairs);
    if (exact || !isWeb(url)) return exact;
    const unstamped = pairs.filter((pair) => !stamp.test(pair));
    const alike = () => (isPicture ? lookUp(place, unstamped, SIZES) : largerBundle(place, pairs));
    const near = lookUp(place, unstamped, stamp) ?? alike();
    return near && !isPage(near) ? near : undefined;
  }

  // The page to open for an address, and the query that is left for its scripts to read.
  function pageOf(url) {
    const [place, pairs] = [placeOf(url), pairsOf(url.search.slice(1))];
    const stem = place.replace(/(?:\/index)?\.html$|\/$/, "");
    const places = [place, `${stem}/`, stem, `${stem}.html`, `${stem}/index.html`];
    const first = (pairs) => places.map((each) => lookUp(each, pairs)).find(Boolean);
    const whole = first(pairs);
    if (whole) return { path: whole, search: pairs.length ? "" : url.search };
    // Where the server is known to read the query, the page without it would be the wrong one.
    const bare = first([]);
    return bare && isPage(bare) && !known.queried.includes(bare) ? { path: bare, search: url.search } : undefined;
  }

  function addressOf(path) {
    read();
    return addresses.get(path);
  }

  return { fileOf, pageOf, addressOf, isOwn, isPage };
}
