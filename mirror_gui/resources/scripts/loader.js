// Lets a page that is opened from a disk import modules and fetch data.
// Each such file comes in a carrier, a classic script beside this one that calls hold().
self.siteMirror ??= (() => {
  "use strict";
  const folder = document.currentScript.src;
  const held = new Map();
  const dataNames = new Map();
  let plan;

  const parse = (text, base) => {
    try {
      return new URL(text, base);
    } catch {
      return null;
    }
  };
  const withoutFragment = (url) => url.href.split("#")[0];
  const own = (table, key) => (table && Object.hasOwn(table, key) ? table[key] : undefined);

  function linkTo(url) {
    const path = own(plan.files, withoutFragment(url));
    return path ? path + url.hash : url.href;
  }

  const local = (address) => new URL(linkTo(new URL(address)), document.baseURI).href;

  function target(specifier, importer) {
    const url = /^\.{0,2}\//.test(specifier) ? parse(specifier, importer) : parse(specifier);
    const address = own(plan.mapped[importer], specifier) ?? (url ? withoutFragment(url) : specifier);
    // A specifier that was made from import.meta.url names the file in the copy.
    const isLocal = (module) => local(module) === address;
    return (address.startsWith("file:") && Object.keys(plan.modules).find(isLocal)) || address;
  }

  const importer = (address) => async (specifier, options) => import(target(`${specifier}`, address), options);

  function meta(object, address, importedAs) {
    object.url = local(importedAs);
    object.resolve = (specifier) => local(target(specifier, address));
    return object;
  }

  function asModule(file, importedAs) {
    const address = JSON.stringify(file.address);
    const fill = {
      import: (value) => JSON.stringify(target(value, file.address)),
      "late-import": () => `siteMirror.importer(${address})`,
      meta: () => `siteMirror.meta(import.meta,${address},${JSON.stringify(importedAs)})`,
      asset: (value) => JSON.stringify(parse(value, file.address) ? local(parse(value, file.address)) : value),
    };
    return blobOf(file, fill);
  }

  function asData(file) {
    const safe = (text) => text.replace(/['()"]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
    return blobOf(file, { link: (value) => safe(linkTo(new URL(value, plan.base))) });
  }

  function blobOf(file, fill) {
    if (file.parts) {
      const text = (part) => (typeof part === "string" ? part : (fill[part[1]]?.(part[2]) ?? part[0]));
      return new Blob(file.parts.map(text), { type: `${file.type};charset=utf-8` });
    }
    const binary = atob(file.base64);
    const bytes = new Uint8Array(binary.length);
    for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
    return new Blob([bytes], { type: file.type });
  }

  function mapModules() {
    const imports = {};
    for (const [address, name] of Object.entries(plan.modules)) {
      if (held.has(name)) imports[address] = URL.createObjectURL(asModule(held.get(name), address));
    }
    const map = document.createElement("script");
    map.type = "importmap";
    map.textContent = JSON.stringify({ imports });
    document.currentScript.after(map);
  }

  function carrierFor(method, address) {
    if (!/^(get|head)$/i.test(method)) return undefined;
    const urls = [parse(address, plan.base), parse(address, document.baseURI)].filter(Boolean);
    const exact = urls.map(withoutFragment);
    const stamp = /[?&](?:(?:_|t|ts|v|ver|version|rev|cb|time|timestamp|cache\w*|bust)=[^&]*|[\d.]*)$/i;
    const unstamped = exact.map((each) => each.replace(stamp, ""));
    return [...exact, ...unstamped].map((each) => dataNames.get(each)).find(Boolean);
  }

  function arrival(name) {
    return new Promise((resolve) => {
      if (held.has(name)) return resolve(held.get(name));
      const script = document.createElement("script");
      script.src = new URL(name, folder);
      script.onload = script.onerror = () => {
        script.remove();
        resolve(held.get(name));
      };
      document.documentElement.append(script);
    });
  }

  function answerFetch() {
    const native = self.fetch;
    self.fetch = async (input, options) => {
      const name = carrierFor(options?.method ?? input?.method ?? "GET", input?.url ?? input);
      const file = name && (await arrival(name));
      if (!file) return native(input, options);
      (options?.signal ?? input.signal)?.throwIfAborted();
      const response = new Response(asData(file), { statusText: "OK" });
      return Object.defineProperty(response, "url", { value: file.address });
    };
  }

  function answerRequests() {
    const { open, send, abort } = XMLHttpRequest.prototype;
    const waiting = new WeakMap();
    Object.assign(XMLHttpRequest.prototype, {
      open(method, address, ...rest) {
        const name = carrierFor(method, address);
        waiting.set(this, name && { name, blocks: rest.length > 0 && !rest[0] });
        return open.call(this, method, address, ...rest);
      },
      send(body) {
        const request = waiting.get(this);
        if (!request) return send.call(this, body);
        const answer = (file) => {
          if (waiting.get(this) !== request) return;
          if (file) {
            const address = URL.createObjectURL(asData(file));
            this.addEventListener("loadend", () => URL.revokeObjectURL(address), { once: true });
            open.call(this, "GET", address, !request.blocks);
          }
          send.call(this);
        };
        return request.blocks ? answer(held.get(request.name)) : void arrival(request.name).then(answer);
      },
      abort() {
        waiting.delete(this);
        return abort.call(this);
      },
    });
  }

  // Bundlers add a <link> for what a late import needs, and give up if it fails.
  function redirectLinks() {
    const href = Object.getOwnPropertyDescriptor(HTMLLinkElement.prototype, "href");
    function set(value) {
      const url = parse(value, plan.base);
      const isSaved = url && (url.protocol === "file:" || own(plan.files, withoutFragment(url)));
      if (isSaved) this.removeAttribute("crossorigin");
      if (this.rel === "modulepreload") href.set.call(this, "data:text/javascript,");
      else href.set.call(this, isSaved ? linkTo(url) : value);
    }
    Object.defineProperty(HTMLLinkElement.prototype, "href", { ...href, set });
  }

  // A router that does not know the file's path may replace a good page with nothing, or with "not found".
  function keepTheText() {
    const FEWEST_LETTERS = 200;
    const WATCH_MS = 4000;
    const letters = (body) => body?.innerText.length ?? 0;
    const watch = () => {
      const before = letters(document.body);
      if (before < FEWEST_LETTERS) return;
      const saved = document.body.cloneNode(true);
      const timer = setInterval(() => {
        if (!isRouted || letters(document.body) > before / 2) return;
        clearInterval(timer);
        document.body = saved;
        const followPlainly = (event) => event.target.closest?.("a[href]") && event.stopImmediatePropagation();
        for (const each of saved.querySelectorAll("a[href]:not([target])")) each.target = "_self";
        listen.call(self, "click", followPlainly, true);
      }, 250);
      const stop = () => clearInterval(timer);
      setTimeout(stop, WATCH_MS);
      for (const input of ["pointerdown", "keydown"]) listen.call(self, input, stop, true);
    };
    const listen = self.addEventListener;
    let isRouted = false;
    self.addEventListener = function (type, ...rest) {
      isRouted ||= type === "popstate";
      return listen.call(this ?? self, type, ...rest);
    };
    document.addEventListener("readystatechange", watch, { once: true });
  }

  function start(given) {
    plan = given;
    for (const [address, [name, ...spellings]] of Object.entries(plan.data)) {
      const inCopy = spellings.map((each) => parse(each, document.baseURI)).filter(Boolean);
      for (const each of [...inCopy.map(withoutFragment), local(address), address]) dataNames.set(each, name);
    }
    mapModules();
    redirectLinks();
    keepTheText();
    if (dataNames.size) {
      answerFetch();
      answerRequests();
    }
  }

  return { hold: (name, file) => held.set(name, file), start, importer, meta, local };
})();
