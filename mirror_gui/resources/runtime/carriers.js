// Reads files through their carriers: classic scripts that call `hold`, since a page on a disk may read nothing else.
// `addressOf` gives the carrier's file address for a path, if there is one.
function carrierLoader(addressOf) {
  // These are taken before the runtime replaces them.
  const write = document.write.bind(document);
  const { setAttribute } = Element.prototype;
  const held = new Map(); // path → what its carrier holds
  const arrivals = new Map(); // path → a promise of that
  const written = new Set();

  function load(path) {
    return new Promise((resolve) => {
      const script = document.createElementNS("http://www.w3.org/1999/xhtml", "script");
      setAttribute.call(script, "src", addressOf(path));
      script.onload = script.onerror = () => {
        script.remove();
        resolve(held.get(path));
      };
      document.documentElement.append(script);
    });
  }

  async function carried(path) {
    if (held.has(path) || !addressOf(path)) return held.get(path);
    if (!arrivals.has(path)) arrivals.set(path, load(path));
    return arrivals.get(path);
  }

  // Has the browser read these before the rest of the page.
  function readEarly(paths) {
    const wanted = [...new Set(paths)].filter((path) => addressOf(path) && !written.has(path));
    for (const path of wanted) written.add(path);
    write(wanted.map((path) => `<script src="${inAttribute(addressOf(path))}" data-early></script>`).join(""));
  }

  // Returns whether the carrier is one that was read early.
  function hold(path, file) {
    held.set(path, file);
    const isEarly = document.currentScript.hasAttribute("data-early");
    if (isEarly) document.currentScript.remove();
    return isEarly;
  }

  return { held, carried, readEarly, hold };
}
