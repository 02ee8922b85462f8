// What the reader does: follows links, sends forms, searches. Says so when something needs the internet.
function helpTheReader(site, book, known) {
  const RECENT_MS = 1500;
  const real = window.location;
  let action = { at: -Infinity }; // the reader's last click or key
  let failingBox; // a search box that asks the server for its results
  let notice;

  function say(words, url) {
    notice?.remove();
    const shown = (notice = document.createElement("div"));
    const box = shown.attachShadow({ mode: "open" }).appendChild(document.createElement("p"));
    box.role = "status";
    box.style.cssText = `all: initial; position: fixed; z-index: 2147483647; inset: auto 16px 24px; margin: auto;
      width: fit-content; padding: 12px 18px; border-radius: 8px; background: #22262f; color: #e7eaf0;
      font: 15px/1.4 system-ui, sans-serif; box-shadow: 0 4px 16px #0006`;
    box.append(words, " ");
    if (url) {
      const link = Object.assign(box.appendChild(document.createElement("a")), { textContent: `Open it on ${url.hostname}` });
      link.style.color = "#8db0ff";
      link.href = url;
    }
    document.documentElement.append(shown);
    setTimeout(() => shown.remove(), 6000);
  }

  function mayLeaveFor(url) {
    const isOutOfReach = /^https?:$/.test(url.protocol) && !navigator.onLine;
    if (isOutOfReach) say("That is not in this copy. It needs the internet.", url);
    return !isOutOfReach;
  }

  function searchTheCopy(box) {
    if (known.readerPage) real.assign(`${site.fileAddress(known.readerPage)}#${new URLSearchParams({ q: box.value })}`);
    return Boolean(known.readerPage);
  }

  // A script asked for something that the copy lacks. If the reader is waiting for it, the next best is done.
  function lacks(url, method) {
    if (performance.now() - action.at > RECENT_MS) return;
    const isNeeded = book.isOwn(url) && /^get$/i.test(method);
    if (action.box) {
      failingBox = action.box;
      if (!action.box.form) say(known.readerPage ? "Press Enter to search this copy." : "This search needs the internet.");
    } else if (action.page && isNeeded) {
      if (action.event.defaultPrevented) real.assign(action.page);
    } else if (action.isControl && book.isOwn(url)) say("This part of the page needs the internet.");
  }

  // Returns whether the browser should not send the form itself.
  function takeOver(form, submitter) {
    const attribute = (name) => submitter?.getAttribute(`form${name}`) ?? Element.prototype.getAttribute.call(form, name);
    const [url, method] = [site.live(attribute("action") || site.now()), attribute("method") ?? "get"];
    if (!/^https?:$/.test(url?.protocol) || /dialog/i.test(method)) return false;
    const isGet = !/post/i.test(method);
    const box = [...form.querySelectorAll("input")].find(isSearchBox);
    if (isGet) url.search = new URLSearchParams(new FormData(form, submitter));
    const page = isGet && book.pageOf(url);
    const isAnswered = page && (!page.search || !box || known.searchPages.includes(page.path));
    if (isAnswered && (box || !page.search || page.path === site.path)) return real.assign(site.destination(url)), true;
    if (box && searchTheCopy(box)) return true;
    if (!navigator.onLine) return say("This form needs the internet. Nothing was sent."), true;
    Element.prototype.setAttribute.call(form, "action", url);
    return false;
  }

  function listen(prepareLink) {
    const linkOf = (event) => !event.composedPath().includes(notice) && event.composedPath().find((each) => each.matches?.("a[href], area[href]"));
    for (const type of ["auxclick", "contextmenu", "dragstart"]) {
      addEventListener(type, (event) => linkOf(event) && prepareLink(linkOf(event)), true);
    }
    addEventListener("click", (event) => {
      const url = linkOf(event) && prepareLink(linkOf(event));
      const page = url && book.pageOf(url);
      const leadsOn = page && book.isPage(page.path) && page.path !== site.path;
      const isControl = Boolean(url || event.target.closest?.("a, button, [role=button], [role=tab]"));
      action = { at: performance.now(), event, url, isControl, page: leadsOn && site.destination(url) };
    }, true);
    addEventListener("click", (event) => {
      const url = action.event === event && !event.defaultPrevented && action.url;
      if (url && !site.destination(url) && !mayLeaveFor(url)) event.preventDefault();
    });
    addEventListener("input", (event) => {
      const [box] = event.composedPath();
      if (isSearchBox(box)) action = { at: performance.now(), box };
    }, true);
    addEventListener("keydown", (event) => {
      const [box] = event.composedPath();
      if (event.key !== "Enter" || box !== failingBox || !searchTheCopy(box)) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    }, true);
    addEventListener("submit", (event) => {
      if (!event.defaultPrevented && takeOver(event.target, event.submitter)) event.preventDefault();
    });
    const { submit } = HTMLFormElement.prototype;
    HTMLFormElement.prototype.submit = function () {
      if (!takeOver(this)) submit.call(this);
    };
  }

  return { mayLeaveFor, lacks, listen };
}
