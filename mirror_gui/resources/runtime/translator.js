// The attributes that make each element load a file.
const LOADED = {
  __proto__: null,
  audio: ["src"],
  embed: ["src"],
  frame: ["src"],
  iframe: ["src"],
  image: ["href", "xlink:href"],
  img: ["src", "srcset"],
  input: ["src"],
  link: ["href", "imagesrcset"],
  object: ["data"],
  script: ["src"],
  source: ["src", "srcset"],
  track: ["src"],
  use: ["href", "xlink:href"],
  video: ["src", "poster"],
};
const EMPTY_SCRIPT = "data:text/javascript,";
const isLink = (element) => element.localName === "a" || element.localName === "area";
const needsTranslating = (tag, name) => name === "style" || LOADED[tag]?.includes(name);
const isSeal = (name) => name === "crossorigin" || name === "integrity"; // a file on a disk fails both

// Turns the live addresses that scripts give to elements and styles into ones that load from the copy.
function addressTranslator(site, book, modules) {
  const IN_SRCSET = /(^\s*|,\s+|(?<=\s\S+),)([^\s,](?:\S*[^\s,])?)/g;
  const IN_URL = /url\(\s*(["']?)(?!["'#]|data:|file:)(.+?)\1\s*\)/gi;
  const IN_IMPORT = /@import\s*(["'])(?!file:)(.+?)\1/gi;
  const iconFor = spriteLoader(site, book);
  const moduleTagFor = addedModuleTags(modules);

  function local(value, isPicture = true, onMissing = site.noteMissing) {
    const url = /^\s*(?:#|$)/.test(value) ? undefined : site.live(value);
    if (!isWeb(url)) return value;
    const path = book.fileOf(url, isPicture);
    if (!path) onMissing(url);
    return path ? site.fileAddress(path) + url.hash : url.href;
  }

  function inCss(text) {
    const within = (opening, closing) => (whole, quote, written) => {
      if (site.pathBehind(written) !== undefined) return whole;
      return opening + quote + local(written).replace(/[()']/g, escape) + quote + closing;
    };
    return `${text}`.replace(IN_URL, within("url(", ")")).replace(IN_IMPORT, within("@import ", ""));
  }

  function inLink(value, relation, as) {
    if (/modulepreload|prefetch/.test(relation) || as === "fetch") return EMPTY_SCRIPT;
    return /^$|stylesheet|icon|preload/.test(relation) ? local(value, as === "image") : value;
  }

  // The new value of an attribute that needs translating. `attribute` gives the element's others.
  function inElement(tag, name, value, attribute) {
    if (name === "style") return inCss(value);
    if (name.endsWith("srcset")) return value.replace(IN_SRCSET, (_, gap, each) => gap + local(each));
    if (tag === "link") return inLink(value, attribute("rel") ?? "", attribute("as"));
    if (tag === "use") return iconFor(value) ?? local(value);
    if (tag.endsWith("frame")) return (value && site.destination(site.live(value))) || local(value);
    const isModule = tag === "script" && attribute("type") === "module" && isWeb(site.live(value));
    if (isModule) return moduleTagFor(site.live(value).href);
    return local(value, tag !== "script", tag === "script" ? site.lacks : site.noteMissing);
  }

  return { local, inCss, inElement };
}

// Returns a function that gives the `src` for a module tag which a script adds.
function addedModuleTags(modules) {
  const { getAttribute } = Element.prototype;
  const addresses = new Map(); // src → the module's address

  // The browser says "load" as soon as the stand-in starts, but listeners expect the module to have run.
  function delayLoadEvent(event) {
    const script = event.target;
    const address = event.isTrusted && script.localName === "script" && addresses.get(getAttribute.call(script, "src"));
    if (!address) return;
    event.stopImmediatePropagation();
    const tell = (type) => () => script.dispatchEvent(new Event(type));
    modules.load(address).then(tell("load"), tell("error"));
  }
  document.addEventListener("load", delayLoadEvent, true);

  return (address) => {
    const source = EMPTY_SCRIPT + encodeURIComponent(`await __live.load(${JSON.stringify(address)})`);
    addresses.set(source, address);
    return source;
  };
}
