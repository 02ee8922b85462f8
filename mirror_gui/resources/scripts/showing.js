// Runs in the embedded browser ahead of the page's own scripts: waits for the page, and scrolls through it.
function show(deadline, route) {
  const QUIET_MS = 150;
  const LONGEST_RESTLESS_MS = 2500; // a clock or a slide show never comes to rest
  const LONGEST_TIMER_MS = 2000;
  const LONGEST_REQUEST_MS = 12000;
  const LONGEST_SCRIPT_MS = 4000; // one that was redirected is never seen to arrive
  const MOST_SCREENS = 120;
  const MOST_GROWTHS = 10; // of a list that loads more without end

  const { setTimeout, clearTimeout, requestAnimationFrame, fetch, addEventListener } = self;
  const stringify = JSON.stringify;
  const now = Date.now;
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const frame = () => Promise.race([new Promise(requestAnimationFrame), sleep(100)]);
  const requests = new Set();
  const scripts = new Map();
  const arrived = new Set();
  const timers = new Set();
  const failures = [];
  let hasRouter = false;
  let watchesFragment = false;
  let changedAt = now();
  let result = "";

  function makeRepeatable() {
    let seed = 1;
    Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
    try {
      localStorage.clear();
    } catch {
      // A sandboxed page has no storage.
    }
  }

  function begin(address) {
    const request = { address: new URL(address, document.baseURI).href, since: now() };
    requests.add(request);
    return (status) => {
      requests.delete(request);
      changedAt = now();
      if ([0, 401, 408, 429].includes(status) || status >= 500) failures.push([request.address, status]);
    };
  }

  function watchRequests() {
    self.fetch = async (input, options) => {
      const end = begin(input?.url ?? input);
      const fail = (error) => end(error.name === "AbortError" ? 200 : 0);
      const reply = fetch(input, options);
      reply.then((response) => response.clone().blob().then(() => end(response.status || 200))).catch(fail);
      return reply;
    };
    const { open, send } = XMLHttpRequest.prototype;
    const addresses = new WeakMap();
    XMLHttpRequest.prototype.open = function (...given) {
      addresses.set(this, given[1]);
      return open.apply(this, given);
    };
    XMLHttpRequest.prototype.send = function (body) {
      const end = begin(addresses.get(this));
      let isAborted = false;
      this.addEventListener("abort", () => (isAborted = true), { once: true });
      this.addEventListener("loadend", () => end(isAborted ? 200 : this.status), { once: true });
      return send.call(this, body);
    };
    new PerformanceObserver((list) => {
      for (const entry of list.getEntries()) {
        arrived.add(entry.name);
        if (entry.initiatorType === "script" && entry.responseStatus >= 400) {
          failures.push([entry.name, entry.responseStatus]);
        }
      }
    }).observe({ type: "resource", buffered: true });
    const noteScript = ({ target }) => target.localName === "script" && failures.push([target.src, 0]);
    addEventListener("error", noteScript, true);
  }

  function watchPage() {
    self.setTimeout = (action, ms, ...rest) => {
      const id = setTimeout(action, ms, ...rest);
      if (!(ms > LONGEST_TIMER_MS)) {
        timers.add(id);
        setTimeout(() => timers.delete(id), ms);
      }
      return id;
    };
    self.clearTimeout = (id) => {
      timers.delete(id);
      clearTimeout(id);
    };
    self.addEventListener = function (type, ...rest) {
      hasRouter ||= type === "popstate" || type === "hashchange";
      watchesFragment ||= type === "hashchange";
      return addEventListener.call(this ?? self, type, ...rest);
    };
    const changes = { subtree: true, childList: true, characterData: true };
    new MutationObserver(() => (changedAt = now())).observe(document, changes);
  }

  const isLoading = () =>
    [...requests].some((each) => now() - each.since < LONGEST_REQUEST_MS) ||
    [...scripts].some(([address, since]) => !arrived.has(address) && now() - since < LONGEST_SCRIPT_MS);

  let isRestless = false;
  async function rest() {
    let idleSince = now();
    while (now() < deadline) {
      if (isLoading()) idleSince = now();
      else if (now() - changedAt > QUIET_MS && (isRestless || !timers.size)) return;
      else if (now() - idleSince > (isRestless ? QUIET_MS : LONGEST_RESTLESS_MS)) return void (isRestless = true);
      await sleep(20);
    }
  }

  async function scrollThrough(box) {
    let growths = 0;
    for (let screen = 1; screen <= MOST_SCREENS && growths < MOST_GROWTHS && now() < deadline; screen++) {
      const [top, height] = [box.scrollTop, box.scrollHeight];
      box.scrollTo({ top: top + box.clientHeight * 0.9, behavior: "instant" });
      if (box.scrollTop <= top) break;
      await frame();
      await frame();
      await rest();
      growths += box.scrollHeight - height > box.clientHeight / 4 && top + 2 * box.clientHeight >= height;
    }
    if (box.scrollTop) {
      box.scrollTo({ top: 0, behavior: "instant" });
      await frame();
      await frame();
      await rest();
    }
  }

  function scrollingBoxes() {
    const scrolls = (box) =>
      box.clientHeight > innerHeight / 3 &&
      box.scrollHeight > box.clientHeight &&
      /auto|scroll/.test(getComputedStyle(box).overflowY);
    return [document.scrollingElement ?? document.documentElement, ...[...document.querySelectorAll("body, body *")].filter(scrolls)];
  }

  // False if the router does nothing about the address, which is then simply a broken link.
  async function goTo(address) {
    const before = document.body.innerText;
    history.pushState(null, "", address);
    dispatchEvent(new PopStateEvent("popstate"));
    changedAt = now();
    await rest();
    return document.body.innerText !== before;
  }

  async function run() {
    const half = now() + (deadline - now()) / 2;
    const hasLoaded = () => document.readyState === "complete" || (document.readyState !== "loading" && now() > half);
    const opened = location.href;
    while (!hasLoaded() && now() < deadline) await sleep(20);
    if (document.readyState === "loading") return "";
    changedAt = now();
    await rest();
    if (route && !(await goTo(route))) return "";
    for (const box of scrollingBoxes()) await scrollThrough(box);
    for (const request of requests) failures.push([request.address, 0]);
    hasRouter ||= Boolean(self.onpopstate || self.onhashchange) || location.href !== opened;
    return snapshot(route || opened, hasRouter, watchesFragment || Boolean(self.onhashchange));
  }

  if (self !== top || !location.protocol.startsWith("http")) return;
  makeRepeatable();
  watchRequests();
  watchPage();
  Object.defineProperty(self, "siteMirrorShown", {
    value(asked) {
      for (const address of asked) scripts.set(address, now());
      return result;
    },
  });
  run()
    .catch(() => "")
    .then((markup) => (result = stringify([markup, hasRouter, failures])));
}
