// What the engine may ask of a page, live or in the copy. sync/browser/visit.py makes these calls.
const MOST_SCREENS = 120;
const MOST_GROWTHS = 10; // of a list that loads more without end
const LOADING_MS = 12000;
const PATIENCE_MS = 4000;

let sortInUse = "";
let wordsBefore = new Set();
let markupBefore = new WeakSet();
const revealed = []; // the links and pictures that controls have brought in
const queried = new Set(); // the parameters of its address that the page has read

function shownText() {
  if (!document.body) return "";
  const inShadows = shadowsOf(document.body).flatMap((root) => [...root.children].filter(isShown));
  return [document.body, ...inShadows].map((each) => each.innerText ?? "").join("\n");
}

const shownWords = () => new Set(shownText().toLowerCase().match(/[\p{L}\p{N}]+/gu));
const hasRouter = () => noted.hasRouter || Boolean(self.onpopstate ?? self.onhashchange);
const pictures = () => [...document.images].filter((each) => each.currentSrc && each.complete && isShown(each));

async function scrollThrough(box) {
  let [growths, quiet] = [0, 0];
  for (let screen = 0; screen < MOST_SCREENS && growths < MOST_GROWTHS; screen++) {
    const [top, height, since] = [box.scrollTop, box.scrollHeight, now()];
    // Where scrolling has done nothing for a while, it skips to what a script is waiting for.
    const topOf = (element) => element.getBoundingClientRect().top;
    const awaited = quiet > 2 && [...noted.awaited].map(topOf).filter((y) => y > box.clientHeight);
    const stride = awaited ? Math.min(height, ...awaited) - box.clientHeight / 4 : box.clientHeight * 0.9;
    box.scrollTo({ top: top + stride, behavior: "instant" });
    if (box.scrollTop <= top) break;
    await frame();
    await frame();
    quiet = noted.changedAt > since ? 0 : quiet + 1;
    if (!quiet) await rest(300);
    growths += box.scrollHeight - height > box.clientHeight / 4 && top + 2 * box.clientHeight >= height;
  }
  if (box.scrollTop) await rest(300);
  box.scrollTo({ top: 0, behavior: "instant" });
}

function noteMarkup(isRevealed) {
  for (const each of document.querySelectorAll("a[href], img, source, video, iframe")) {
    if (isRevealed && !markupBefore.has(each)) revealed.push(bareTag(each));
    markupBefore.add(each);
  }
}

const calls = {
  async arrive() {
    const hasLoaded = () => document.readyState === "complete" || noted.isLeaving;
    while (!hasLoaded() && now() < LOADING_MS) await sleep(20);
    await rest(shownText().length < 200 ? 2000 : 1050); // a page that is still empty may be waiting to be built
  },

  rest: () => rest(300),

  async scroll() {
    const scrolls = (box) =>
      box.scrollHeight > box.clientHeight &&
      box.clientHeight > innerHeight / 3 &&
      /auto|scroll/.test(getComputedStyle(box).overflowY);
    for (const picture of document.querySelectorAll("img[loading=lazy]")) picture.loading = "eager";
    const boxes = [...document.querySelectorAll("body, body *")].filter(scrolls);
    for (const box of [document.scrollingElement ?? document.documentElement, ...boxes]) await scrollThrough(box);
  },

  controls: () =>
    [...controls()].filter(([, { sort }]) => sort).map(([key, { element, ...about }]) => ({ key, ...about })),

  async close() {
    closeWhatIsOpen();
    await rest(0);
  },

  // Returns false if there is no such control.
  async use(key, option, word) {
    const until = now() + (isLive ? 0 : PATIENCE_MS);
    let control;
    while (!(control = controls().get(key)) && now() < until) await sleep(100);
    const { element, sort = "click" } = control ?? {};
    if (!element) return false;
    [wordsBefore, sortInUse] = [shownWords(), sort];
    noteMarkup(false);
    if (sort === "search") await type(element, word);
    else if (sort === "choice") choose(element, option);
    else click(element);
    const since = now();
    await rest(sort === "choice" ? 0 : 600);
    // Results may come from a worker, whose work nothing else shows.
    const awaitsWorker = () => sort === "search" && noted.startsWorker && noted.changedAt < since + 50;
    while (awaitsWorker() && now() < since + 1500) await sleep(50);
    return true;
  },

  // With what the live page showed, it first waits for that. Words that show only for a moment count.
  async look(wanted = [], fewestPictures = 0) {
    const [words, until] = [shownWords(), now() + PATIENCE_MS];
    const count = () => new Set(pictures().filter((each) => each.naturalWidth).map((each) => each.currentSrc)).size;
    const isLoading = () => [...document.images].some((each) => !each.complete && each.loading !== "lazy");
    const lacking = () => wanted.filter((word) => !words.has(word)).length > wanted.length / 20;
    while (now() < until && (isLoading() || lacking() || count() < fewestPictures)) {
      await sleep(100);
      for (const word of shownWords()) words.add(word);
    }
    noteMarkup(sortInUse === "click");
    const missing = [...(self.__live?.missing ?? [])];
    self.__live?.missing?.clear();
    return {
      words: [...words].filter((word) => !isLive || !wordsBefore.has(word)),
      pictures: count(),
      broken: pictures().filter((each) => !each.naturalWidth && !/\.svg/.test(each.currentSrc)).length,
      errors: noted.errors.splice(0).map((each) => each.toWellFormed()),
      led_to: noted.routedTo,
      has_left: noted.routedTo.length > 0,
      missing,
    };
  },

  snapshot: () => snapshot(openedAt, hasRouter(), noted.watchesFragment || Boolean(self.onhashchange)).toWellFormed(),

  notes() {
    const boxes = [...document.querySelectorAll("form input")].filter(isSearchBox);
    const actionOf = (form) => new URL(getAttribute.call(form, "action") ?? "", document.baseURI).href;
    const isSent = ({ form, name }) =>
      form && name && (form.hasAttribute("action") || form.querySelector("[type=submit]"));
    const heading = document.querySelector("h1")?.textContent ?? "";
    const wordsIn = (text) => text.toLowerCase().match(/\p{L}{4,}/gu) ?? [];
    const [word] = wordsIn(`${heading} ${document.title} search`);
    const elsewhere = [...document.links].filter((link) => link.host === location.host && !link.hash).slice(0, 200);
    const others = elsewhere.flatMap((link) => wordsIn(link.textContent)).filter((each) => each[0] !== word[0]);
    return {
      title: document.title.toWellFormed(),
      word,
      other_word: others.at(-1) ?? "",
      classic: [...noted.classic],
      blocking: [...noted.blocking],
      revealed: revealed.splice(0).join("").toWellFormed(),
      has_router: hasRouter(),
      starts_worker: noted.startsWorker,
      search_forms: boxes.filter(isSent).map(({ form, name, defaultValue }) => [actionOf(form), name, defaultValue]),
      queried: [...queried],
    };
  },

  text: () => shownText().toLowerCase().toWellFormed(),
};

const openedAt = location.href;
const [report, stringify] = [console.debug.bind(console), JSON.stringify];
if (self === top) {
  watch();
  if (isLive) keepFromActing(() => sortInUse === "choice");
  const { get } = URLSearchParams.prototype;
  URLSearchParams.prototype.get = function (name) {
    queried.add(`${name}`);
    return get.call(this, name);
  };
  // The helper reads answers from the console, which needs no channel that the page could find.
  Object.defineProperty(self, "siteMirrorVisit", {
    async value(mark, name, given) {
      const answer = await Promise.resolve().then(() => calls[name](...given)).catch(() => null);
      report(mark + stringify(answer ?? null));
    },
  });
  report(`${OPENED}null`);
}
