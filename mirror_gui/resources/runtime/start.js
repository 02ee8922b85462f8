// Ties the parts together for one page. `tag` is the runtime's <script>, and `known` is what the address book holds.
function start(tag, known) {
  const page = JSON.parse(tag.dataset.page);
  const write = document.write.bind(document);
  const book = addressBook(known);
  const place = locatePage(page, new URL("../../", tag.src).href, book);
  const folder = new URL(".", tag.src).href;
  const carriers = carrierLoader((path) => Object.hasOwn(known.carriers, path) && folder + known.carriers[path]);
  const missing = new Set(); // addresses that were wanted and are not in the copy

  // The copy as the other parts see it. A worker has a smaller one of its own.
  const site = {
    ...place,
    held: carriers.held,
    carried: carriers.carried,
    noteMissing: (url) => missing.add(url.href),
    lacks(url, method = "GET") {
      if (!isWeb(url)) return;
      site.noteMissing(url);
      reader.lacks(url, method);
    },
  };

  const modules = moduleLoader(site, book, page.scopes);
  const translator = addressTranslator(site, book, modules);
  const prepareLink = translateAttributes(site, book, translator);
  const reader = followTheReader(site, book, known, prepareLink);
  translateProperties(site, translator);
  translateMarkup(translator);
  translateStyles(translator);
  takeOverForms(site, book, known, reader);
  answerRequests(site, book);
  startWorkersFromCarriers(site, book, known);
  standInForHistory(site, book);
  standInForStorage(known);
  window.__live = Object.assign(standInForLocation(site), modules, {
    missing,
    has: (value) => Boolean(site.destination(site.live(value))),
    hold(path, file) {
      if (carriers.hold(path, file)) carriers.readEarly(modules.importsOf(path));
    },
  });

  // Scripts that take over a page expect to find in it only what the server sent.
  tag.previousElementSibling.remove();
  tag.remove();
  addEventListener("DOMContentLoaded", () => document.querySelector("noscript[data-as-shown]")?.remove());
  if (document.contentType !== "text/html") return;

  // The page's own modules, and data that a script cannot wait for, are read before the rest of the page.
  const blocking = Object.keys(known.blocking).filter((path) => [site.path, ""].includes(known.blocking[path]));
  carriers.readEarly([...(page.modules ?? []).map(modules.pathOf), ...blocking]);
  if (page.modules) {
    const addresses = JSON.stringify(page.modules).replaceAll("<", "\\u003c");
    write(`<script>document.currentScript.remove(); __live.start(${addresses})</script>`);
  }
}
