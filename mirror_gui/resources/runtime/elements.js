// Translates the addresses in elements and styles both ways: scripts set and get live ones, and files load.
function translateElements(site, book) {
  const LOADED = {
    script: ["src"], link: ["href", "imagesrcset"], img: ["src", "srcset"], source: ["src", "srcset"], video: ["src", "poster"],
    audio: ["src"], track: ["src"], iframe: ["src"], embed: ["src"], object: ["data"], input: ["src"],
    image: ["href", "xlink:href"],
  };
  const NOTHING = "data:text/javascript,";
  const { getAttribute, setAttribute, setAttributeNS, removeAttribute } = Element.prototype;
  const said = new WeakMap(); // element → the attributes as a script set them
  const isLink = (element) => /^(?:a|area)$/.test(element.localName);
  const holdsAddress = (element, name) => LOADED[element.localName]?.includes(name) || (name === "href" && isLink(element));
  const isSeal = (element, name) => /^(?:crossorigin|integrity)$/.test(name) && element.localName in LOADED;
  const note = (element, name, value) => said.set(element, { ...said.get(element), [name]: value });

  function local(value, isPicture = true) {
    const url = /^\s*(?:#|$)/.test(value) ? undefined : site.live(value);
    if (!/^https?:$/.test(url?.protocol)) return value;
    const path = book.fileOf(url, isPicture);
    if (!path) site.noteMissing(url);
    return path ? site.fileAddress(path) + url.hash : url.href;
  }

  const inSrcset = (value) => value.replace(/(^\s*|,\s+|(?<=\s\S+),)([^\s,](?:\S*[^\s,])?)/g, (_, gap, each) => gap + local(each));

  function inCss(text) {
    return `${text}`.replace(/url\(\s*(["']?)(?!["'#]|data:|file:)(.+?)\1\s*\)/gi, (whole, quote, written) => {
      const isRight = site.pathBehind(written) !== undefined;
      return isRight ? whole : `url(${quote}${local(written).replace(/[()']/g, escape)}${quote})`;
    });
  }

  // `attribute` gives the element's other attributes.
  function toCopy(tag, name, value, attribute) {
    if (name.endsWith("srcset")) return inSrcset(value);
    if (tag === "iframe") return (value && site.destination(site.live(value))) || local(value);
    if (tag === "script" && attribute("type") === "module" && /^https?:$/.test(site.live(value)?.protocol)) {
      return NOTHING + encodeURIComponent(`await __live.load(${JSON.stringify(site.live(value))})`);
    }
    if (tag !== "link") return local(value, tag !== "script");
    const [relation, as] = [attribute("rel") ?? "", attribute("as")];
    if (/modulepreload|prefetch/.test(relation) || as === "fetch") return NOTHING;
    return /^$|stylesheet|icon|preload/.test(relation) ? local(value, as === "image") : value;
  }

  function inMarkup(markup) {
    const inTag = (tag, name) => {
      const attribute = (wanted) => tag.match(new RegExp(`\\s${wanted}\\s*=\\s*["']?([^"'>]*)`, "i"))?.[1];
      return tag.replace(/\s([\w:-]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+)))?/g, (whole, key, ...values) => {
        key = key.toLowerCase();
        if (key === "crossorigin" || key === "integrity") return "";
        const value = values.slice(0, 3).find(Boolean)?.replaceAll("&amp;", "&");
        if (!value || !LOADED[name].includes(key)) return whole;
        return ` ${key}="${toCopy(name, key, value, attribute).replaceAll("&", "&amp;").replaceAll('"', "&quot;")}"`;
      });
    };
    // The text of a script is passed over, with its start tag taken out first.
    const tags = /<([a-z]+)\s(?:[^>"']|"[^"]*"|'[^']*')*>/gi;
    const each = (text) => text.replace(tags, (tag, name) => (name.toLowerCase() in LOADED ? inTag(tag, name.toLowerCase()) : tag));
    return `${markup}`.split(/(?<=<script\b[^>]*>)([^]*?)(?=<\/script)/i).map((part, at) => (at % 2 ? part : each(part))).join("");
  }

  function before(owner, name, change) {
    const found = Object.getOwnPropertyDescriptor(owner, name);
    const native = found.set ?? found.value;
    const changed = function (...given) {
      return native.apply(this, change.call(this, ...given));
    };
    Object.defineProperty(owner, name, { ...found, [found.set ? "set" : "value"]: changed });
  }

  function translateAttributes() {
    Element.prototype.setAttribute = function (key, value) {
      const name = `${key}`.toLowerCase();
      if (isSeal(this, name)) return;
      if (holdsAddress(this, name)) {
        note(this, name, (value = `${value}`));
        // A link's own text stays until it is used, as style sheets and scripts look for it.
        if (!isLink(this)) value = toCopy(this.localName, name, value, (other) => getAttribute.call(this, other));
      }
      setAttribute.call(this, key, value);
      const source = said.get(this)?.src;
      if (name === "type" && source && this.localName === "script") this.setAttribute("src", source);
    };
    Element.prototype.setAttributeNS = function (space, name, value) {
      if (!space) return this.namespaceURI.endsWith("xhtml") ? this.setAttribute(name, value) : setAttribute.call(this, name, value);
      setAttributeNS.call(this, space, name, this.localName === "image" && name.endsWith("href") ? local(value) : value);
    };
    Element.prototype.removeAttribute = function (name) {
      delete said.get(this)?.[name];
      removeAttribute.call(this, name);
    };
    Element.prototype.getAttribute = function (name) {
      const value = getAttribute.call(this, name);
      if (this.localName === "base" && name === "href") return value ?? site.base().pathname;
      if (!value || name.endsWith("srcset") || !holdsAddress(this, name)) return value;
      return said.get(this)?.[name] ?? asOnTheSite(this, value);
    };
  }

  // How the site may have written a link that now leads to a file. Bundlers look for their chunks from the root.
  function asOnTheSite(element, value) {
    if (value.startsWith(`${NOTHING}import`)) return JSON.parse(decodeURIComponent(value).slice(NOTHING.length + 6));
    if (site.pathBehind(value) === undefined) return value;
    const url = site.live(value);
    const meansTheSame = !/^(?:script|link)$/.test(element.localName) && new URL(value, site.base()).href === url.href;
    return meansTheSame ? value : book.isOwn(url) ? url.pathname + url.search + url.hash : url.href;
  }

  function translateProperties() {
    const ownerOf = (object, name) => (!object || Object.hasOwn(object, name) ? object : ownerOf(Object.getPrototypeOf(object), name));
    for (const [tag, names] of Object.entries({ ...LOADED, image: [], a: ["href"], area: ["href"], base: ["href"] })) {
      const sample = document.createElement(tag);
      const define = (name, how) => ownerOf(sample, name) && Object.defineProperty(ownerOf(sample, name), name, how);
      for (const name of names) {
        define(name, {
          get() {
            const value = this.getAttribute(name);
            return value === null ? "" : name === "srcset" ? (said.get(this)?.srcset ?? value) : (site.live(value)?.href ?? value);
          },
          set(value) {
            this.setAttribute(name, value);
          },
        });
      }
      for (const name of ["crossOrigin", "integrity"]) define(name, { get: () => null, set() {} });
      if (!isLink(sample)) continue;
      define("toString", { value: function () { return this.href; } });
      for (const part of ["origin", "protocol", "host", "hostname", "port", "pathname", "search", "hash"]) {
        define(part, {
          get() {
            return URL.canParse(this.href) ? new URL(this.href)[part] : "";
          },
          set(value) {
            if (URL.canParse(this.href)) this.href = Object.assign(new URL(this.href), { [part]: value });
          },
        });
      }
    }
    Object.defineProperty(HTMLScriptElement.prototype, "type", { set(value) { this.setAttribute("type", value); } });
    self.Audio = new Proxy(Audio, { construct: (Native, given) => new Native(...given.map((each) => local(`${each}`))) });
  }

  function translateMarkup() {
    function asContent(markup) {
      return [markup == null || /^(?:script|textarea|style)$/.test(this.localName) ? markup : inMarkup(markup)];
    }
    before(Element.prototype, "innerHTML", asContent);
    before(ShadowRoot.prototype, "innerHTML", asContent);
    before(Element.prototype, "outerHTML", (markup) => [inMarkup(markup)]);
    before(Element.prototype, "insertAdjacentHTML", (where, markup) => [where, inMarkup(markup)]);
    before(Range.prototype, "createContextualFragment", (markup) => [inMarkup(markup)]);
    before(DOMParser.prototype, "parseFromString", (text, type) => [type === "text/html" ? inMarkup(text) : text, type]);
    for (const name of ["write", "writeln"]) before(Document.prototype, name, (...parts) => [inMarkup(parts.join(""))]);
  }

  function translateStyles() {
    for (const name of ["insertRule", "replace", "replaceSync"]) {
      before(CSSStyleSheet.prototype, name, (text, ...rest) => [inCss(text), ...rest]);
    }
    self.FontFace = new Proxy(FontFace, {
      construct: (Native, [name, source, ...rest]) => new Native(name, typeof source === "string" ? inCss(source) : source, ...rest),
    });
    const mend = (text, write) => text?.includes("url(") && inCss(text) !== text && write(inCss(text));
    const mendElement = (element) => {
      mend(getAttribute.call(element, "style"), (text) => setAttribute.call(element, "style", text));
      if (element.localName === "style") mend(element.textContent, (text) => (element.textContent = text));
    };
    // Styles are worked out after observers have run, so nothing is asked for under the wrong address.
    const observer = new MutationObserver((records) => {
      const changed = new Set(records.flatMap(({ target, addedNodes }) => [target, ...addedNodes]));
      for (const each of changed) if (each instanceof Element) mendElement(each);
      if (document.readyState === "loading") return;
      const added = records.flatMap(({ addedNodes }) => [...addedNodes]).filter((each) => each.firstElementChild);
      for (const each of added) each.querySelectorAll("style, [style*='url(']").forEach(mendElement);
    });
    const watched = { subtree: true, childList: true, attributeFilter: ["style"] };
    observer.observe(document, watched);
    const { attachShadow } = Element.prototype;
    Element.prototype.attachShadow = function (options) {
      const root = attachShadow.call(this, options);
      observer.observe(root, watched);
      return root;
    };
  }

  translateAttributes();
  translateProperties();
  translateMarkup();
  translateStyles();

  // Points a link at its file, or else at the live site. Returns the address that it stands for.
  return function prepareLink(link) {
    const written = link.getAttribute("href");
    const url = written.startsWith("#") ? undefined : site.live(written);
    if (!/^https?:$/.test(url?.protocol)) return undefined;
    note(link, "href", written);
    setAttribute.call(link, "href", site.destination(url) ?? url);
    return url;
  };
}
