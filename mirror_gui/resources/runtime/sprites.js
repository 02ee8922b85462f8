// Brings into the page the sprite sheets that scripts name in <use>, which loads nothing from a disk.
// Returns a function that gives the "#id" under which the page will hold an icon, if the copy has its sheet.
function spriteLoader(site, book) {
  const { setAttribute } = Element.prototype;
  const prefixes = new Map(); // a sheet's path → what its ids begin with, as the page may use the same ones

  // Code and style rules do nothing outside a sheet, so they must not come to life in the page.
  function adapt(sheet, prefix) {
    for (const each of sheet.querySelectorAll("script, style, foreignObject")) each.remove();
    for (const element of [sheet, ...sheet.querySelectorAll("*")]) {
      if (element.namespaceURI !== sheet.namespaceURI) element.remove();
      for (const attribute of [...element.attributes]) {
        const { localName, value } = attribute;
        if (/^on/i.test(localName)) element.removeAttributeNode(attribute);
        else if (localName === "id") attribute.value = prefix + value;
        else attribute.value = value.replace(localName === "href" ? /^#/ : /url\(\s*["']?#/g, `$&${prefix}`);
      }
    }
    // Not display: none, under which gradients are not drawn.
    setAttribute.call(sheet, "style", "position: absolute; width: 0; height: 0; overflow: hidden");
    setAttribute.call(sheet, "aria-hidden", "true");
    return sheet;
  }

  async function bringIn(path, url) {
    const file = await site.carried(path);
    if (!file) return site.noteMissing(url);
    const sheet = new DOMParser().parseFromString(await blobOf(file).text(), "image/svg+xml").documentElement;
    if (sheet instanceof SVGSVGElement) document.documentElement.append(adapt(sheet, prefixes.get(path)));
  }

  return (value) => {
    const url = value.startsWith("#") ? undefined : site.live(value);
    const path = isWeb(url) && url.hash && book.fileOf(url, true);
    if (!path) return undefined;
    if (path === site.path) return url.hash;
    if (!prefixes.has(path)) {
      prefixes.set(path, `added-sprite-${prefixes.size}-`);
      bringIn(path, url);
    }
    return `#${prefixes.get(path)}${url.hash.slice(1)}`;
  };
}
