// The page itself. Whatever comes from the site is put in as text, never as markup.
const DAY = 24 * 3600;
const OVERDUE_DAYS = 3;
const RESULTS_AT_ONCE = 10;
const TITLES_AT_ONCE = 6;
const KINDS = { new: "New", stale: "Changed", moved: "Moved", removed: "Removed" };
const CAUSES = { restore: "An earlier version was put back", move: "The copy was rearranged" };

const byId = (id) => document.getElementById(id);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const linkTo = (path) => `./${path.split("/").map(encodeURIComponent).join("/")}`;
// The page's words are English; the order of day and month is the reader's if they use English too.
const locale = /^en(-[A-Z]{2})?$/.test(navigator.language) ? navigator.language : "en-GB";
const dayOf = (time) => new Date(time * 1000).toLocaleDateString(locale, { dateStyle: "long" });
const hourOf = (time) => new Date(time * 1000).toLocaleTimeString(locale, { timeStyle: "short" });

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

async function showFreshness() {
  const { changed, cause } = facts.news;
  byId("changed").textContent = `Last changed ${dayOf(changed)}, ${hourOf(changed)}`;
  loading.delete("checked");
  const note = await load("checked");
  // The note is written once a day at most, so a sync within that day is a later check than it tells of.
  const noted = note?.time || 0;
  const checked = cause === "sync" && changed < noted + DAY ? Math.max(noted, changed) : noted;
  if (checked) byId("checked").textContent = `Checked ${dayOf(checked)}`;
  const days = Math.floor((Date.now() / 1000 - (checked || changed)) / DAY);
  let warning = null;
  if (days >= OVERDUE_DAYS && note?.frozen) {
    warning = [`This copy is ${counted(days, "day")} old.`, "It came from a ZIP file, and does not update itself."];
  } else if (days >= OVERDUE_DAYS) {
    warning = [
      `The site has not been checked for ${counted(days, "day")}, so this copy may be out of date.`,
      "The computer that keeps it up to date may be off, or this one has not received the latest files. " +
        "Ask the person who shared it with you.",
    ];
  }
  byId("warning").hidden = !warning;
  if (warning) byId("warning").replaceChildren(make("strong", {}, warning[0]), warning[1]);
}

function newsLine({ kind, title, path }) {
  title = shortTitle(title);
  const name = path ? make("a", { href: linkTo(path) }, title) : make("span", { className: "gone" }, title);
  name.dir = "auto";
  return make("li", {}, make("span", { className: `kind ${kind}` }, KINDS[kind]), name);
}

function showNews() {
  for (const { time, cause, items, more } of facts.news.updates) {
    const detail = make("small", {}, [hourOf(time), CAUSES[cause]].filter(Boolean).join(" · "));
    const lines = items.map(newsLine);
    const shown = make("ul", {}, ...lines.splice(0, TITLES_AT_ONCE));
    const card = make("article", { className: "card" }, make("h3", {}, dayOf(time), " ", detail), shown);
    if (lines.length) {
      const summary = make("summary", {}, `${(lines.length + more).toLocaleString("en")} more`);
      const rest = more ? make("small", {}, `and ${counted(more, "other")}`) : "";
      card.append(make("details", {}, summary, make("ul", {}, ...lines), rest));
    }
    byId("news").append(card);
  }
  if (!facts.news.updates.length) {
    byId("news").append(make("p", { className: "card" }, "Nothing yet. New and changed pages will be listed here."));
  }
}

function marked(text, terms) {
  const pieces = [];
  let done = 0;
  for (const [start, end] of hitsAsWritten(text, terms)) {
    if (start > done || !pieces.length) pieces.push(text.slice(done, start), make("mark", {}));
    pieces[pieces.length - 1].append(text.slice(Math.max(start, done), end));
    done = Math.max(done, end);
  }
  return [...pieces, text.slice(done)];
}

async function resultFor(page, asked) {
  const { anchor, heading, text, terms } = await passageOf(page, asked);
  const href = linkTo(page.path) + (anchor && `#${encodeURIComponent(anchor)}`);
  const section = heading && !page.title.includes(heading) ? [" › ", ...marked(heading, terms)] : [];
  return make(
    "li",
    {},
    make("a", { href, dir: "auto" }, ...marked(page.title, terms)),
    make("p", { className: "place" }, page.path, ...section),
    text && make("p", { className: "snippet", dir: "auto" }, ...marked(text, terms)),
  );
}

let latest = null; // the search whose results are wanted; an earlier one that ends later is dropped

async function showResults(wanted, from) {
  const pages = wanted.pages.slice(from, from + RESULTS_AT_ONCE);
  const results = await Promise.all(pages.map((page) => resultFor(page, wanted.terms)));
  if (wanted !== latest || (from && from !== byId("results").children.length)) return [];
  if (from) byId("results").append(...results);
  else byId("results").replaceChildren(...results);
  byId("more").hidden = from + results.length >= wanted.pages.length;
  return results;
}

function summary({ pages, isWhole, query }) {
  const found = pages.length
    ? `${counted(pages.length, "result")} for “${query}”`
    : `Nothing found for “${query}”.${isWhole ? " Try fewer words, or only the start of one." : ""}`;
  const missing =
    "Some of the search’s files are missing. If this came as a ZIP file, unpack all of it first. " +
    "If it is in Dropbox, wait for the whole folder to arrive.";
  return isWhole ? found : `${found}${pages.length ? "." : ""} ${missing}`;
}

async function runQuery() {
  const query = byId("query").value.trim();
  const wanted = (latest = { query, terms: termsIn(query), pages: [], isWhole: true });
  if (wanted.terms.words.length) Object.assign(wanted, await search(wanted.terms));
  if (wanted === latest) await showResults(wanted, 0);
  if (wanted !== latest) return;
  byId("status").textContent = query && summary(wanted);
  byId("found").hidden = !query;
  byId("news").hidden = Boolean(query);
}

// The query is kept in the address, so that Back returns to the results.
function onInput() {
  const query = byId("query").value;
  try {
    history.replaceState(null, "", `#${query && new URLSearchParams({ q: query })}`);
  } catch {
    // Safari refuses after a hundred calls in quick succession.
  }
  return runQuery();
}

function followAddress() {
  byId("query").value = new URLSearchParams(location.hash.slice(1)).get("q") || "";
  runQuery();
}

function onKey(event) {
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  const stops = [byId("query"), ...document.querySelectorAll("#results a, #more:not([hidden])")];
  const here = stops.indexOf(document.activeElement);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step && stops[here + step] && here >= 0) stops[here + step].focus();
  else if (event.key === "/" && here !== 0) stops[0].focus();
  else if (event.key === "Escape") {
    stops[0].value = "";
    stops[0].focus();
    onInput();
  } else return;
  event.preventDefault();
}

byId("query").addEventListener("input", onInput);
byId("search").addEventListener("submit", async (event) => {
  event.preventDefault();
  await onInput();
  byId("results").querySelector("a")?.focus();
});
byId("more").addEventListener("click", async () => {
  const [first] = await showResults(latest, byId("results").children.length);
  first?.querySelector("a").focus();
});
document.addEventListener("keydown", onKey);
document.addEventListener("visibilitychange", () => document.hidden || showFreshness());
window.addEventListener("hashchange", followAddress);
byId("query").placeholder = `Search ${counted(facts.pages, "page")}`;
showFreshness();
showNews();
followAddress();
loadParts(); // every query needs the lists of pages, so they load while the reader types
