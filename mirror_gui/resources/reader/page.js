// The page itself. Whatever comes from the site is put in as text, never as markup.
const RESULTS_AT_ONCE = 10;
const MISSING =
  "If this came as a ZIP file, unpack all of it first. If it is in Dropbox, wait for the whole folder to arrive.";

const byId = (id) => document.getElementById(id);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const linkTo = (site, path) => `./${site.root}${path.split("/").map(encodeURIComponent).join("/")}`;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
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
  const href = linkTo(page.site, page.path) + (anchor && `#${encodeURIComponent(anchor).replace(/^page%3D/, "page=")}`);
  const section = heading && !page.title.includes(heading) ? [" › ", ...marked(heading, terms)] : [];
  return make(
    "li",
    {},
    make("a", { href, dir: "auto" }, ...marked(page.title, terms)),
    make("p", { className: "place" }, facts.shared.here ? `${page.site.name} › ` : "", page.path, ...section),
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
  const missing = `Some of the search’s files are missing. ${MISSING}`;
  return isWhole ? found : `${found}${pages.length ? "." : ""} ${missing}`;
}

async function runQuery() {
  await ready;
  if (!sites.length) await (ready = ready.then(() => sites.length || begin()));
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

// The page beside several copies lists their folders. That of one copy leads to it, if it is there.
async function begin() {
  const { here, list, page } = facts.shared;
  byId("start").hidden = here;
  const roots = here ? ((await load(list)) ?? []).map((name) => `${encodeURIComponent(name)}/`) : [""];
  const found = await Promise.all(roots.map((root) => load(fileOf({ root }, "site"))));
  sites.push(...found.flatMap((site, index) => (site ? [{ ...site, root: roots[index] }] : [])));
  if (!sites.length) {
    byId("warning").replaceChildren(make("strong", {}, "The rest of the copy is missing."), MISSING);
    byId("warning").hidden = false;
    return;
  }
  byId("query").placeholder = `Search ${counted(sites.reduce((sum, site) => sum + site.pages, 0), "page")}`;
  showThoseBehind();
  showNews();
  loadParts(); // every query needs the lists of pages, so they load while the reader types
  await showFreshness();
  const ownFolder = decodeURIComponent(location.pathname.split("/").at(-2));
  if (!here && sites[0].hasNeighbours && (await load(`../${list}`))?.includes(ownFolder)) {
    Object.assign(byId("all"), { href: `../${encodeURIComponent(page)}`, hidden: false });
  }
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
document.addEventListener("visibilitychange", () => document.hidden || !sites.length || showFreshness());
window.addEventListener("hashchange", followAddress);
let ready = begin();
followAddress();
