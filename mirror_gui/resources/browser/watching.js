// Runs in the helper browser ahead of a page's scripts: notes what they do, and tells when they are at rest.
const { setTimeout, clearTimeout, requestAnimationFrame, requestIdleCallback } = self;
const listen = EventTarget.prototype.addEventListener;
const { getAttribute } = Element.prototype;
const now = performance.now.bind(performance);
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const frame = () => Promise.race([new Promise(requestAnimationFrame), sleep(100)]);
const asksFirst = (handler) => typeof handler === "function" && /\bconfirm\(/.test(handler);
const isLive = location.protocol !== "file:";

const noted = {
  errors: [],
  classic: new Set(), // scripts that a tag loads, which a disk can do too
  blocking: new Set(), // addresses of synchronous requests
  clickable: new WeakSet(),
  confirming: new WeakSet(), // a click on these asks "Are you sure?"
  awaited: new Set(), // elements whose coming into view a script waits for
  routedTo: [],
  hasRouter: false,
  watchesFragment: false,
  startsWorker: false,
  isLeaving: false,
  changedAt: 0,
};
const timers = new Map(); // id → when it is due

function watch() {
  let seed = 1; // so that generated ids are the same at every visit
  Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;

  self.setTimeout = (action, ms, ...rest) => {
    const id = setTimeout(action, ms, ...rest);
    timers.set(id, now() + (Number(ms) || 0));
    setTimeout(() => timers.delete(id), ms);
    return id;
  };
  self.clearTimeout = (id) => void (timers.delete(id), clearTimeout(id));

  EventTarget.prototype.addEventListener = function (type, ...rest) {
    noted.hasRouter ||= type === "popstate" || type === "hashchange";
    noted.watchesFragment ||= type === "hashchange";
    if (/^(?:click|mousedown|pointerdown)$/.test(type) && this instanceof Element) noted.clickable.add(this);
    if (type === "click" && this instanceof Element && asksFirst(rest[0])) noted.confirming.add(this);
    return listen.call(this ?? self, type, ...rest);
  };
  const { observe } = IntersectionObserver.prototype;
  IntersectionObserver.prototype.observe = function (element) {
    if (element.localName !== "a") noted.awaited.add(element); // a link is only watched in order to prefetch
    observe.call(this, element);
  };
  const { open } = XMLHttpRequest.prototype;
  XMLHttpRequest.prototype.open = function (...given) {
    if (given.length > 2 && !given[2]) noted.blocking.add(new URL(given[1], document.baseURI).href);
    return open.apply(this, given);
  };
  self.Worker = new Proxy(Worker, {
    construct: (Native, given, target) => ((noted.startsWorker = true), Reflect.construct(Native, given, target)),
  });

  const noteError = (error) => noted.errors.push(`${error?.message ?? error}`.slice(0, 200));
  listen.call(self, "error", (event) => noteError(event.error ?? event.message));
  listen.call(self, "unhandledrejection", (event) => noteError(event.reason));
  listen.call(self, "beforeunload", () => (noted.isLeaving = true));
  new MutationObserver((records) => {
    noted.changedAt = now();
    for (const { addedNodes } of records) {
      for (const each of addedNodes) {
        if (each.localName === "script" && each.type !== "module") noted.classic.add(each.src);
        if (each.localName === "link" && each.rel === "preload") noted.classic.add(each.href);
      }
    }
  }).observe(document, { subtree: true, childList: true, characterData: true, attributeFilter: ["src", "href"] });
  new PerformanceObserver(() => (noted.changedAt = now())).observe({ type: "resource" });
}

// On the live site, whatever would leave the page or send a form is only noted.
function keepFromActing(maySendForm) {
  const { pushState } = History.prototype;
  History.prototype.pushState = function (...given) {
    const before = location.pathname;
    pushState.apply(this, given);
    if (location.pathname !== before) noted.routedTo.push(location.href);
  };
  // A drop-down whose form is its only job is a list of links. The helper notes the address, and does not go.
  const notSent = (form) => {
    if (!maySendForm() || /post|dialog/i.test(getAttribute.call(form, "method")) || hasTypedField(form)) return;
    const url = new URL(getAttribute.call(form, "action") ?? "", document.baseURI);
    location.assign(Object.assign(url, { search: new URLSearchParams(new FormData(form)) }));
  };
  listen.call(self, "submit", (event) => {
    if (!event.defaultPrevented) notSent(event.target);
    event.preventDefault();
  });
  HTMLFormElement.prototype.submit = function () {
    notSent(this);
  };
  const { fetch } = self;
  // Only a beacon needs to outlive its page.
  self.fetch = (...given) =>
    (given[1]?.keepalive ? Promise.resolve(new Response(null, { status: 204 })) : fetch(...given));
  self.open = (to) => (to && location.assign(to), null);
  if (self.ServiceWorkerContainer) ServiceWorkerContainer.prototype.register = () => new Promise(() => {});
}

// Waits until nothing has changed for a moment and no timer is due within `horizon` milliseconds.
let isRestless = false; // a clock or a slide show never comes to rest
async function rest(horizon) {
  const QUIET_MS = 100;
  const start = now();
  const until = start + (isRestless ? 3 * QUIET_MS : horizon + 1000);
  await new Promise((resolve) => requestIdleCallback(resolve, { timeout: 1000 }));
  while (now() < until) {
    const isDue = [...timers.values()].some((due) => due < start + horizon);
    if (now() - Math.max(start, noted.changedAt) > QUIET_MS && (isRestless || !isDue)) return;
    await sleep(20);
  }
  isRestless = true;
}
