// Translates the addresses in styles that scripts make.
function translateStyles({ inCss }) {
  for (const name of ["insertRule", "replace", "replaceSync"]) {
    changeArguments(CSSStyleSheet.prototype, name, (text, ...rest) => [inCss(text), ...rest]);
  }
  changeArguments(CSSStyleDeclaration.prototype, "cssText", (text) => [text && inCss(text)]);
  self.FontFace = new Proxy(FontFace, {
    construct: (Native, [name, source, ...rest]) =>
      new Native(name, typeof source === "string" ? inCss(source) : source, ...rest),
  });

  // The translated text, if it differs.
  function changed(text) {
    const translated = /url\(|@import/.test(text) && inCss(text);
    return translated !== text && translated;
  }

  function mend(element) {
    const inline = changed(element.getAttribute("style"));
    if (inline) element.setAttribute("style", inline);
    const sheet = element.localName === "style" && changed(element.textContent);
    if (sheet) element.textContent = sheet;
  }

  // This catches every other way. Styles are worked out after observers have run, unless a script measures first.
  const observer = new MutationObserver((records) => {
    const touched = new Set(records.flatMap(({ target, addedNodes }) => [target, ...addedNodes]));
    for (const each of touched) if (each instanceof Element) mend(each);
    const added = new Set(records.flatMap(({ addedNodes }) => [...addedNodes]));
    for (const each of added) {
      const isTopOfBranch = each.firstElementChild && !added.has(each.parentNode);
      if (isTopOfBranch) each.querySelectorAll("style, [style*='url(']").forEach(mend);
    }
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
