// Starts each worker from a blob that sets up the same stand-ins, and passes it carriers through a port.
function startWorkersFromCarriers(site, book, known) {
  function inWorker() {
    const early = []; // messages that come before the worker's own code listens
    const keep = (event) => {
      event.stopImmediatePropagation();
      early.push(event);
      if (early.length === 1) start(event.data, event.ports[0]).catch(reportError);
    };
    addEventListener("message", keep);

    async function start({ known, address, blob, isModule }, port) {
      const [book, held, here] = [addressBook(known), new Map(), new URL(address)];
      const site = {
        held,
        live: (value) => parseUrl(value, here),
        lacks: (url, method) => port.postMessage({ lacks: [url.href, method] }),
        carried: (path) =>
          new Promise((resolve) => {
            const { port1, port2 } = new MessageChannel();
            port1.onmessage = ({ data }) => resolve(held.set(path, data).get(path));
            port.postMessage({ path }, [port2]);
          }),
      };
      answerRequests(site, book);
      const modules = moduleLoader(site, book);
      const standIns = new Map([[self.location, here], [self, { location: here }]]);
      const live = (value) => standIns.get(value) ?? value;
      self.__live = Object.assign(live, modules, { to: (_, value) => value });
      const run = importScripts.bind(self);
      const runText = (text) => run(URL.createObjectURL(new Blob([text], { type: "text/javascript" })));
      self.importScripts = (...all) => {
        for (const url of all.map(site.live)) {
          const file = held.get(book.fileOf(url));
          if (!file) site.lacks(url, "GET");
          if (file) runText(file.text);
          else run(url);
        }
      };
      // importScripts cannot wait for a file, so those that workers were seen to import come first.
      await Promise.all(known.workerScripts.map(site.carried));
      if (isModule) await modules.load(blob ? URL.createObjectURL(blob) : address);
      else runText(blob ?? (await site.carried(book.fileOf(here))).text);
      await new Promise((resolve) => setTimeout(resolve)); // its promises may be what starts listening
      removeEventListener("message", keep);
      for (const { data, ports } of early.slice(1)) dispatchEvent(new MessageEvent("message", { data, ports }));
    }
  }

  const blobs = new Map();
  const { createObjectURL, revokeObjectURL } = URL;
  URL.createObjectURL = (blob) => {
    const address = createObjectURL(blob);
    blobs.set(address, blob);
    return address;
  };
  URL.revokeObjectURL = (address) => {
    blobs.delete(address);
    revokeObjectURL(address);
  };

  const shared = [isWeb, parseUrl, decoded, blobOf, addressBook, answerRequests, moduleLoader];
  const starter = new Blob([`(() => {\n${shared.join("\n")}\n(${inWorker})();\n})();`]);
  self.Worker = new Proxy(Worker, {
    construct(Native, [given, options], target) {
      const [url, blob] = [site.live(given), blobs.get(`${given}`)];
      if (!blob && !known.carriers[url && book.fileOf(url)]) {
        if (url) site.lacks(url, "GET");
        return Reflect.construct(Native, [given, options], target);
      }
      const worker = Reflect.construct(Native, [createObjectURL(starter), { ...options, type: "classic" }], target);
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = async ({ data: { path, lacks }, ports }) =>
        lacks ? site.lacks(new URL(lacks[0]), lacks[1]) : ports[0].postMessage(await site.carried(path));
      const address = (blob ? site.live("") : url).href;
      const isModule = options?.type === "module";
      Native.prototype.postMessage.call(worker, { known, address, blob, isModule }, [port2]);
      return worker;
    },
  });
}
