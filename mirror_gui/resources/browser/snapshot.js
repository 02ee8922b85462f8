// Writes out what a page shows as markup that needs no script.
const shadowRoots = new WeakMap();
const { attachShadow } = Element.prototype;
Element.prototype.attachShadow = function (options) {
  const root = attachShadow.call(this, options);
  shadowRoots.set(this, root); // closed ones too
  return root;
};

// Elements in a document without a window load nothing and run nothing.
const inert = document.implementation.createHTMLDocument("");

// An element without its content or its handlers. A link that asks first stays marked as one that acts.
function bareCopy(element, isDeep = false) {
  const copy = inert.importNode(element, isDeep);
  const asks = element.localName === "a" && (noted.confirming.has(element) || asksFirst(element.onclick));
  if (asks || /confirm/.test(copy.getAttribute("onclick"))) copy.setAttribute("data-confirm", "");
  for (const name of copy.getAttributeNames()) {
    if (name === "nonce" || (name.startsWith("on") && name in element)) copy.removeAttribute(name);
  }
  return copy;
}

const bareTag = (element) => bareCopy(element).outerHTML;

// Links such as #about that have nothing of that name to scroll to. Among many that do, they are only misspelt.
function bareRoutes() {
  const isWithin = (link) => link.pathname === location.pathname && /^#(?!top$)[\w/-]+$/.test(link.hash);
  const names = new Set([...document.links].filter(isWithin).map((link) => link.hash.slice(1)));
  const routes = [...names].filter((name) => !document.getElementById(name) && !document.getElementsByName(name).length);
  return new Set(2 * routes.length > names.size ? routes.map((name) => `#${name}`) : []);
}

function snapshot(address, hasRouter, watchesFragment) {
  const routes = watchesFragment ? bareRoutes() : new Set();
  const HINTS = /\b(?:modulepreload|preload|prefetch|preconnect|dns-prefetch)\b/i;
  const rulesOf = (sheet) => [...sheet.cssRules].map((rule) => rule.cssText).join("\n");

  function styleWith(text) {
    const style = inert.createElement("style");
    style.textContent = text.replace(/<\/style/gi, "<\\/style");
    return style;
  }

  function isDropped(element) {
    const name = element.localName;
    if (name === "script") return element.type !== "application/ld+json";
    if (name === "link") return HINTS.test(element.rel) && !/stylesheet/i.test(element.rel);
    return name === "noscript" || (name === "meta" && element.matches("[charset], [http-equiv=content-type i]"));
  }

  function pictureOf(element) {
    try {
      const canvas = document.createElement("canvas");
      canvas.width = element.naturalWidth ?? element.width;
      canvas.height = element.naturalHeight ?? element.height;
      canvas.getContext("2d").drawImage(element, 0, 0);
      return canvas.toDataURL();
    } catch {
      return ""; // empty, or drawn from another site's picture
    }
  }

  // Rules that scripts insert never show in the element's text.
  function styleText(style) {
    const written = new CSSStyleSheet();
    written.replaceSync(style.textContent);
    const rules = [...style.sheet.cssRules].filter((rule) => !(rule instanceof CSSImportRule));
    return rules.length === written.cssRules.length ? style.textContent : rulesOf(style.sheet);
  }

  // split_route in links/addresses.py reads this form.
  function routeLink(link) {
    const url = new URL(link.href);
    const route = encodeURIComponent(url.hash.slice(1));
    const isHome = /^#!?\/$/.test(url.hash);
    url.hash = "";
    return isHome ? url.href : `${url.href.replace(/\?$/, "")}${url.search ? "&" : "?"}_route=${route}`;
  }

  function keepState(element, copy) {
    const name = element.localName;
    if (name === "style" && element.sheet) copy.textContent = styleWith(styleText(element)).textContent;
    else if (name === "option") copy.toggleAttribute("selected", element.selected);
    else if (name === "textarea") copy.textContent = element.value;
    else if (name === "input" && /checkbox|radio/.test(element.type)) copy.toggleAttribute("checked", element.checked);
    else if (name === "input" && !/password|hidden|file/.test(element.type) && element.value) {
      copy.setAttribute("value", element.value);
    } else if (name === "img" && element.src.startsWith("blob:")) copy.src = pictureOf(element);
    else if (name === "canvas") {
      const picture = pictureOf(element);
      if (picture) copy.style.background = `url("${picture}") 0 0 / 100% 100%`;
    } else if (name === "a" && hasRouter && element.origin === location.origin) {
      const isBareRoute = routes.has(element.hash) && element.pathname === location.pathname;
      if (isBareRoute || /^#(?:!|\/)/.test(element.hash)) copy.href = routeLink(element);
    }
  }

  function copyChildren(from, to) {
    for (const child of from.childNodes) {
      if (child.nodeType === Node.TEXT_NODE) to.append(child.data);
      else if (child.nodeType === Node.ELEMENT_NODE && !isDropped(child)) to.append(copyOf(child));
    }
  }

  const adopted = (root) => root.adoptedStyleSheets.map((sheet) => styleWith(rulesOf(sheet)));

  function copyOf(element) {
    const copy = bareCopy(element, element.localName === "template");
    const root = shadowRoots.get(element) ?? element.shadowRoot;
    if (root) {
      const template = copy.appendChild(inert.createElement("template"));
      template.setAttribute("shadowrootmode", "open");
      copyChildren(root, template.content);
      template.content.append(...adopted(root));
    }
    copyChildren(element, copy);
    keepState(element, copy);
    return copy;
  }

  const html = copyOf(document.documentElement);
  const head = html.querySelector("head") ?? html;
  (html.querySelector("body") ?? html).append(...adopted(document));
  // A router may have moved to another address, against which the page's links are meant.
  if (!html.querySelector("base[href]") && location.href.split("#")[0] !== address.split("#")[0]) {
    head.prepend(Object.assign(inert.createElement("base"), { href: location.href }));
  }
  head.insertAdjacentHTML("afterbegin", '<meta charset="utf-8">');
  return (document.compatMode === "BackCompat" ? "" : "<!doctype html>\n") + html.outerHTML;
}
