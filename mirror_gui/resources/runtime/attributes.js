const asSet = new WeakMap(); // element → its address attributes as a script set them

// Translates attributes both ways: scripts set and get live addresses, and files load.
// Returns a function that readies a link for use.
function translateAttributes(site, book, translator) {
  const { getAttribute, setAttribute, setAttributeNS, removeAttribute } = Element.prototype;
  const note = (element, name, value) => asSet.set(element, { ...asSet.get(element), [name]: value });
  const holdsAddress = (element, name) =>
    LOADED[element.localName]?.includes(name) || (name === "href" && isLink(element));

  // A link's own text stays until it is used, as style sheets and scripts look for it.
  function translated(element, name, value) {
    if (holdsAddress(element, name)) note(element, name, `${value}`);
    if (!needsTranslating(element.localName, name)) return value;
    return translator.inElement(element.localName, name, `${value}`, (other) => getAttribute.call(element, other));
  }

  // How the site may have written a link that now leads to a file. Bundlers look for their chunks from the root.
  function asOnTheSite(element, value) {
    const importing = `${EMPTY_SCRIPT}import`;
    if (value.startsWith(importing)) return JSON.parse(decodeURIComponent(value.slice(importing.length)));
    if (site.pathBehind(value) === undefined) return value;
    const url = site.live(value);
    const isChunk = element.localName === "script" || element.localName === "link";
    if (!isChunk && new URL(value, site.base()).href === url.href) return value;
    return book.isOwn(url) ? url.pathname + url.search + url.hash : url.href;
  }

  Object.assign(Element.prototype, {
    getAttribute(key) {
      const [name, value] = [`${key}`, getAttribute.call(this, key)];
      if (this.localName === "base" && name === "href") return value ?? site.base().pathname;
      if (!value || name.endsWith("srcset") || !holdsAddress(this, name)) return value;
      return asSet.get(this)?.[name] ?? asOnTheSite(this, value);
    },
    setAttribute(key, value) {
      const name = `${key}`.toLowerCase();
      if (isSeal(name) && this.localName in LOADED) return;
      setAttribute.call(this, key, translated(this, name, value));
      // How a script loads depends on its type, which may be given last.
      const source = this.localName === "script" && name === "type" && asSet.get(this)?.src;
      if (source) this.setAttribute("src", source);
    },
    setAttributeNS(space, name, value) {
      if (!space && this instanceof HTMLElement) this.setAttribute(name, value);
      else setAttributeNS.call(this, space, name, translated(this, `${name}`, value));
    },
    removeAttribute(name) {
      delete asSet.get(this)?.[name];
      removeAttribute.call(this, name);
    },
  });

  // Points a link at its file, or else at the live site. Returns the address that it stands for.
  return function prepareLink(link) {
    const written = link.getAttribute("href");
    const url = written.startsWith("#") ? undefined : site.live(written);
    if (!isWeb(url)) return undefined;
    note(link, "href", written);
    setAttribute.call(link, "href", site.destination(url) ?? url);
    return url;
  };
}
