// Marks the links, forms and players of a page that need the internet. No mark takes up any room.
(rules) => {
  "use strict";
  const WORDS = "Needs the internet";
  const MARK = "data-needs-internet";
  const GLOBE = `url("data:image/svg+xml,${encodeURIComponent(
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><circle cx="8" cy="8" r="8" fill="#b45f06"/>' +
      '<g fill="none" stroke="#fff" stroke-width="1.2"><circle cx="8" cy="8" r="5.4"/>' +
      '<ellipse cx="8" cy="8" rx="2.2" ry="5.4"/><path d="M2.6 8h10.8"/></g></svg>',
  )}")`;
  const STYLE = `
    [${MARK}~=text] { text-decoration: underline dashed #d9820b !important; text-underline-offset: .18em }
    [${MARK}~=globe]::after { content: ""; position: relative; top: -.5em; padding: 0 .33em;
      margin: 0 -.61em 0 -.05em; background: ${GLOBE} center / .66em no-repeat }
    [${MARK}~=box], [${MARK}~=inner] > :not(picture), [${MARK}~=inner] > picture > img {
      outline: 2px dashed #d9820b; outline-offset: -1px }
    form[${MARK}~=box] { outline-offset: 4px }
    [${MARK}~=anchor] { position: relative }
    [${MARK}~=label]::after { content: "${WORDS}"; position: absolute; top: -17px; right: 4px; padding: 1px 8px;
      border-radius: 9px; background: #8a4a04; color: #fff; font: 600 11px/13px system-ui, sans-serif;
      letter-spacing: 0; text-transform: none; white-space: nowrap; pointer-events: none }
    @media print { [${MARK}]::after { display: none } }`;

  // To a page with the runtime, the copy's own files have live addresses too.
  const isWeb = (address) => /^https?:\/\//i.test((address || "").trim());
  const isInCopy = (address) => Boolean(self.__live?.has?.(address));
  const isLive = (address) => isWeb(address) && !isInCopy(address);
  const hasOwnAfter = (element) => !/^(none|normal)$/.test(getComputedStyle(element, "::after").content);
  const escaped = (text) => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

  function linkMark(link) {
    const { display } = getComputedStyle(link);
    const children = [...link.children];
    // In a flex box, or after a block, even a globe without width would add a gap or a line.
    const hasBlock = children.some((each) => !/^(inline|none)/.test(getComputedStyle(each).display));
    if (/flex|grid/.test(display) || hasBlock || !link.textContent.trim()) {
      // An inline link has no box of its own around a block or a picture.
      return children.length && /^(inline|contents)$/.test(display) ? "inner" : "box";
    }
    return hasOwnAfter(link) ? "text" : "text globe";
  }

  function formMark(form) {
    if (hasOwnAfter(form)) return "box";
    if (getComputedStyle(form).position !== "static") return "box label";
    const wouldMove = [...form.querySelectorAll("*")].some((each) => getComputedStyle(each).position === "absolute");
    return wouldMove ? "box" : "box label anchor";
  }

  function placeholder(address, isVideo) {
    const what = isVideo || new RegExp(rules.video, "i").test(address) ? "video" : "part of the page";
    for (const [pattern, page] of rules.watchPages) {
      const found = address.match(pattern);
      if (found) address = page + found[1];
    }
    const host = address.split(/[/?#]/)[2].replace(/^.*@/, "").replace(/^www\./, "");
    const values = { what, address, host };
    return rules.placeholder.replace(/\{(\w+)\}/g, (_, name) => escaped(values[name]));
  }

  function coverFrame(frame) {
    if (frame.hasAttribute("sandbox")) frame.setAttribute("sandbox", rules.sandbox);
    frame.srcdoc = placeholder(frame.src, false);
    // Putting it back starts the frame afresh. The error page for its address could otherwise arrive last, and stay.
    frame.parentNode.insertBefore(frame, frame.nextSibling);
  }

  function coverPlayer(player) {
    const sources = [player, ...player.querySelectorAll("source")].map((each) => each.src || each.data).filter(Boolean);
    const isDecoration = player.autoplay && !player.controls;
    if (isDecoration || !sources.length || !sources.every(isLive)) return;
    const style = getComputedStyle(player);
    const frame = document.createElement("iframe");
    for (const name of ["display", "position", "inset", "float", "margin", "vertical-align", "width", "height"]) {
      frame.style.setProperty(name, style.getPropertyValue(name));
    }
    Object.assign(frame.style, { border: 0, maxWidth: "100%" });
    frame.title = WORDS;
    frame.srcdoc = placeholder(sources[0], player.localName === "video");
    player.setAttribute(MARK, "covered");
    player.style.setProperty("display", "none", "important");
    player.after(frame);
  }

  // The same rule as in runtime/search-box.js.
  function hasSearchBox(form) {
    const isAlone = form.querySelectorAll("input:is([type=text], [type=email], [type=password], :not([type])), textarea").length < 2;
    return [...form.querySelectorAll("input")].some((box) => {
      if (box.type !== "text") return box.type === "search";
      const words = ["id", "class", "name", "placeholder", "aria-label", "title"].map((name) => box.getAttribute(name));
      const isNamedSo = /^(?:q|s|query|keys|keywords?)$/i.test(box.name) || /search|such|busca|recherch|zoek|cerca/i.test(words.join());
      return box.closest("[role=search], search") || (isAlone && isNamedSo);
    });
  }

  // Whether its only field is a drop-down, and each option after the prompt leads to a page of the copy.
  function leadsWithinCopy(form, action) {
    const [list, ...others] = form.querySelectorAll("select, textarea, input:not([type=hidden], [type=submit], [type=button], [type=image])");
    const values = [...(list?.options ?? [])].slice(1).map((each) => each.value).filter(Boolean);
    const sent = (name, value) => {
      const query = new URLSearchParams(new FormData(form));
      query.set(name, value);
      return `${action.replace(/[?#].*/, "")}?${query}`;
    };
    // The runtime also finds a page under a query that it never saw, and the form then leads nowhere new.
    const readsQuery = !/post/i.test(form.getAttribute("method")) && !isInCopy(sent("no-such-field", 1));
    return !others.length && values.length > 0 && values.every((each) => isInCopy(each) || (readsQuery && isInCopy(sent(list.name, each))));
  }

  function needsInternet(element) {
    if (element.localName !== "form") return isLive(element.getAttribute("href"));
    const [action, known] = [element.getAttribute("action"), self.__live && self.siteMirrorKnows];
    if (!isWeb(action) || !known) return isWeb(action);
    if (hasSearchBox(element)) return !known.readerPage && !(known.searchPages.length && isInCopy(action));
    return !leadsWithinCopy(element, action);
  }

  function markAll() {
    for (const element of document.querySelectorAll(`a[${MARK}], form[${MARK}]`)) {
      if (needsInternet(element)) continue;
      element.removeAttribute(MARK);
      element.setAttribute("title", (element.getAttribute("title") || "").replace(new RegExp(`\n?${WORDS}$`), ""));
    }
    const live = [...document.querySelectorAll(`:is(a[href], form[action]):not([${MARK}])`)].filter(needsInternet);
    // All styles are read before any is changed, or a page of many links would be laid out for each.
    const marks = live.map((each) => (each.localName === "form" ? formMark(each) : linkMark(each)));
    live.forEach((element, index) => {
      element.setAttribute(MARK, marks[index]);
      element.setAttribute("title", [element.getAttribute("title"), WORDS].filter(Boolean).join("\n"));
    });
    for (const frame of document.querySelectorAll("iframe[src]:not([srcdoc])")) {
      if (isLive(frame.src)) coverFrame(frame);
    }
    document.querySelectorAll(`:is(video, audio[controls], embed, object):not([${MARK}])`).forEach(coverPlayer);
  }

  const style = document.createElement("style");
  style.textContent = STYLE;
  (document.head || document.documentElement).append(style);
  markAll();
  let waiting = 0;
  new MutationObserver(() => {
    waiting ||= setTimeout(() => {
      waiting = 0;
      markAll();
    }, 100);
  }).observe(document, { childList: true, subtree: true, attributeFilter: ["href", "src", "action"] });
}
