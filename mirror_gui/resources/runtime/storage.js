// What a page keeps: browsers give a file no cookies and no service worker.
function standInForStorage(known) {
  const LARGEST_KEPT = 64 * 1024;
  const key = `cookies of ${known.origin}`;
  const { getItem, setItem } = Storage.prototype;
  let cookies = {}; // name → [value, when it expires]

  function current() {
    try {
      cookies = JSON.parse(getItem.call(localStorage, key)) ?? cookies;
    } catch {
      // With storage switched off, they last as long as the page.
    }
    return Object.entries(cookies).filter(([, [, until]]) => until === null || until > Date.now());
  }

  Object.defineProperty(document, "cookie", {
    configurable: true,
    get: () => current().map(([name, [value]]) => (name ? `${name}=${value}` : value)).join("; "),
    set(text) {
      const [, name = "", value] = `${text}`.match(/^(?:([^=;]*)=)?([^;]*)/);
      const option = (wanted) => `${text}`.match(new RegExp(`;\\s*${wanted}=([^;]*)`, "i"))?.[1];
      const until = option("max-age") ? Date.now() + 1000 * option("max-age") : Date.parse(option("expires"));
      cookies = { ...Object.fromEntries(current()), [name.trim()]: [value.trim(), Number.isNaN(until) ? null : until] };
      try {
        setItem.call(localStorage, key, JSON.stringify(cookies));
      } catch {
        // As above.
      }
    },
  });

  // So large a value is a cache of downloads. With it, a script would ask for addresses that no first visit does.
  Storage.prototype.setItem = function (name, value) {
    if (`${value}`.length <= LARGEST_KEPT) setItem.call(this, name, value);
  };

  if (self.ServiceWorkerContainer) {
    const never = () => new Promise(() => {});
    for (const name of ["register", "getRegistration", "getRegistrations"]) {
      ServiceWorkerContainer.prototype[name] = never;
    }
  }
}
