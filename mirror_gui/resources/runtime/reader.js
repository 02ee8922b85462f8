// Follows the reader's clicks and typing, in order to do the next best when what they wait for is not in the copy.
function followTheReader(site, book, known, prepareLink) {
  const RECENT_MS = 1500;
  const real = window.location;
  // An element's id hides the window's property of that name, and a field's name the form's.
  const is = (selector) => (each) => each instanceof Element && Element.prototype.matches.call(each, selector);
  let action = { at: -Infinity }; // the reader's last click or key
  let failingBox; // a search box that asks the server for its results

  // Returns whether the copy has a search of its own.
  function searchTheCopy(box) {
    if (!known.readerPage) return false;
    real.assign(`${site.fileAddress(known.readerPage)}#${new URLSearchParams({ q: box.value })}`);
    return true;
  }

  // A script asked for something that the copy lacks.
  function lacks(url, method) {
    if (performance.now() - action.at > RECENT_MS) return;
    const isNeeded = book.isOwn(url) && /^get$/i.test(method);
    if (action.box) {
      failingBox = action.box;
      const formAction = action.box.form?.getAttribute("action");
      if (formAction && isWeb(site.live(formAction))) return; // only its suggestions are missing
      say(known.readerPage ? "Press Enter to search this copy." : "This search needs the internet.");
    } else if (action.page && isNeeded) {
      if (action.event.defaultPrevented) real.assign(action.page);
    } else if (action.isControl && book.isOwn(url)) {
      say("This part of the page needs the internet.");
    }
  }

  // Readies the link that an event concerns, and returns its address.
  function prepareLinkOf(event) {
    const path = event.composedPath();
    const link = !path.includes(notice) && path.find(is("a[href], area[href]"));
    return link ? prepareLink(link) : undefined;
  }

  function beforeClick(event) {
    const url = prepareLinkOf(event);
    const page = url && book.pageOf(url);
    const leadsOn = page && book.isPage(page.path) && page.path !== site.path;
    const isControl = Boolean(url || event.composedPath().some(is("a, button, [role=button], [role=tab]")));
    action = { at: performance.now(), event, url, isControl, page: leadsOn && site.destination(url) };
  }

  function afterClick(event) {
    const url = action.event === event && !event.defaultPrevented && action.url;
    if (url && !site.destination(url) && !mayLeaveFor(url)) event.preventDefault();
  }

  function onInput(event) {
    const [box] = event.composedPath();
    if (isSearchBox(box)) action = { at: performance.now(), box };
  }

  function onKey(event) {
    const [box] = event.composedPath();
    if (event.key !== "Enter" || box !== failingBox || !searchTheCopy(box)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  for (const type of ["auxclick", "contextmenu", "dragstart"]) addEventListener(type, prepareLinkOf, true);
  addEventListener("click", beforeClick, true);
  addEventListener("click", afterClick);
  addEventListener("input", onInput, true);
  addEventListener("keydown", onKey, true);
  return { lacks, searchTheCopy };
}
