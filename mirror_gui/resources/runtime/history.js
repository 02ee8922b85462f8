// Makes a router's move to another page a plain load of its file, so that Back and Reload need nothing of the router.
function standInForHistory(site, book) {
  const real = window.location;
  let isLeaving = false;

  for (const name of ["pushState", "replaceState"]) {
    const native = History.prototype[name];
    History.prototype[name] = function (state, title, to) {
      if (isLeaving) return;
      const url = (to == null ? undefined : site.live(to)) ?? site.now();
      const page = name === "pushState" && url.pathname !== site.now().pathname && book.pageOf(url);
      isLeaving = Boolean(page) && page.path !== site.path;
      if (isLeaving) real.assign(site.destination(url));
      else native.call(this, state, title, site.thisFileAs(url));
    };
  }

  // The router had begun to draw the next page.
  addEventListener("pageshow", (event) => {
    if (event.persisted && isLeaving) real.reload();
  });
}
