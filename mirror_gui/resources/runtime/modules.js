// Makes modules of carriers, since a browser imports nothing from a disk. `scopes` is the page's import map.
function moduleLoader(site, book, scopes = {}) {
  const SPECIFIER = /\/\*__live\*\/("(?:[^"\\]|\\.)*")/g;
  const names = new Map(); // path → what the browser imports it by

  function resolve(specifier, importer) {
    const plain = /^(?:\.{0,2}\/|\w+:)/.test(specifier) ? new URL(specifier, importer).href : undefined;
    const name = plain ?? specifier;
    const covering = (keys, text) =>
      keys.filter((key) => !key || key === text || (key.endsWith("/") && text.startsWith(key))).sort().reverse();
    for (const scope of covering(Object.keys(scopes), importer)) {
      const [key] = covering(Object.keys(scopes[scope]), name);
      if (key && scopes[scope][key]) return scopes[scope][key] + name.slice(key.length);
    }
    return name;
  }

  const pathOf = (address) => (/^https?:/.test(address) ? book.fileOf(new URL(address)) : undefined);
  const addressIn = (path, written) => resolve(JSON.parse(written), book.addressOf(path));

  function importsOf(path) {
    const specifiers = [...(site.held.get(path)?.text ?? "").matchAll(SPECIFIER)];
    return specifiers.map(([, written]) => pathOf(addressIn(path, written))).filter(Boolean);
  }

  function blobFor(path) {
    const { type, text } = site.held.get(path);
    const linked = text.replace(SPECIFIER, (_, written) => {
      const address = addressIn(path, written);
      return JSON.stringify(names.get(pathOf(address)) ?? address);
    });
    return URL.createObjectURL(new Blob([linked], { type }));
  }

  // These modules and all that they import, each after its imports, but for those that have a name.
  function inOrder(paths) {
    const [order, above] = [new Set(), new Set()];
    let isCircle = false;
    const visit = (path) => {
      isCircle ||= above.has(path);
      if (above.has(path) || order.has(path) || names.has(path) || !site.held.get(path)) return;
      above.add(path);
      importsOf(path).forEach(visit);
      above.delete(path);
      order.add(path);
    };
    paths.forEach(visit);
    return [[...order], isCircle];
  }

  // An import map lets modules name each other before they exist, which a circle of imports needs.
  function importMap(paths, addresses = []) {
    for (const path of paths) names.set(path, `site-mirror:${encodeURI(path)}`);
    const blobs = new Map(paths.map((path) => [path, blobFor(path)]));
    const entries = [...paths.map((path) => [names.get(path), path]), ...addresses.map((each) => [each, pathOf(each)])];
    const imports = entries.filter(([, path]) => blobs.has(path)).map(([name, path]) => [name, blobs.get(path)]);
    const map = Object.assign(document.createElement("script"), { type: "importmap" });
    map.textContent = JSON.stringify({ imports: Object.fromEntries(imports) });
    document.documentElement.append(map);
    map.remove();
  }

  async function fetchAll(path, seen) {
    if (seen.has(path) || names.has(path)) return;
    seen.add(path);
    await site.carried(path);
    await Promise.all(importsOf(path).map((each) => fetchAll(each, seen)));
  }

  async function load(address, options) {
    const path = pathOf(address);
    if (path) await fetchAll(path, new Set());
    const [paths, isCircle] = inOrder([path]);
    if (isCircle && self.document) importMap(paths);
    else for (const each of paths) names.set(each, blobFor(each));
    if (!names.has(path) && /^https?:/.test(address)) site.lacks(new URL(address), "GET");
    return import(names.get(path) ?? address, options);
  }

  const here = () => site.live("").href;
  const metas = {};
  return {
    load,
    pathOf,
    importsOf,
    start: (addresses) => importMap(inOrder(addresses.map(pathOf))[0], addresses),
    importer: (base) => async (specifier, options) => load(resolve(`${specifier}`, base ?? here()), options),
    meta: (url = here()) => (metas[url] ??= { url, resolve: (specifier) => resolve(specifier, url) }),
  };
}
