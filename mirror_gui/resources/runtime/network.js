// What a carrier holds, as a file.
function blobOf({ type, text, base64 }) {
  return new Blob([text ?? Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))], { type });
}

// Answers fetch and XMLHttpRequest from the copy, in a page or a worker.
// `site` gives an address's live form, a file's carrier, and hears of what the copy lacks.
function answerRequests(site, book) {
  const pathFor = (method, url) => (/^(?:get|head)$/i.test(method) && isWeb(url) ? book.fileOf(url) : undefined);
  const isForOthers = (url, file) => !file && !(isWeb(url) && book.isOwn(url));

  self.Request = new Proxy(Request, {
    construct: (Native, [to, ...rest], target) =>
      Reflect.construct(Native, [to instanceof Native ? to : (site.live(to) ?? to), ...rest], target),
  });

  const { fetch } = self;
  self.fetch = async (input, options) => {
    const url = site.live(input?.url ?? input);
    const { method = input?.method ?? "GET", headers = input?.headers, signal = input?.signal } = options ?? {};
    const path = pathFor(method, url);
    const file = path && (await site.carried(path));
    signal?.throwIfAborted();
    if (isForOthers(url, file)) {
      return fetch(input, options).catch((error) => {
        site.lacks(url, method);
        throw error;
      });
    }
    if (!file && !/prefetch/i.test([...new Headers(headers)].join())) site.lacks(url, method);
    if (!file && !/^get$/i.test(method)) throw new TypeError("Failed to fetch");
    const reply = file ? new Response(blobOf(file), { statusText: "OK" }) : new Response("", { status: 404 });
    return Object.defineProperty(reply, "url", { value: url.href });
  };

  const { open, send, abort } = XMLHttpRequest.prototype;
  const opened = new WeakMap();
  Object.assign(XMLHttpRequest.prototype, {
    open(method, address, ...rest) {
      const url = site.live(address);
      opened.set(this, { method, url, blocks: rest.length > 0 && !rest[0] });
      return open.call(this, method, url ?? address, ...rest);
    },
    send(body) {
      const request = opened.get(this);
      if (!request) return send.call(this, body);
      const { method, url, blocks } = request;
      const answer = (file) => {
        if (opened.get(this) !== request) return;
        if (isForOthers(url, file)) {
          this.addEventListener("error", () => site.lacks(url, method), { once: true });
          return send.call(this, body);
        }
        const address = file ? URL.createObjectURL(blobOf(file)) : "blob:missing";
        if (!file) site.lacks(url, method);
        this.addEventListener("loadend", () => URL.revokeObjectURL(address), { once: true });
        Object.defineProperty(this, "responseURL", { value: url.href, configurable: true });
        open.call(this, "GET", address, !blocks);
        send.call(this);
      };
      const path = pathFor(method, url);
      if (path && !blocks) site.carried(path).then(answer);
      else answer(site.held.get(path));
    },
    abort() {
      opened.delete(this);
      return abort.call(this);
    },
  });
}
