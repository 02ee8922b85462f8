// How old each copy is, what in it is out of date, and what is new.
const DAY = 24 * 3600;
const OVERDUE_DAYS = 3;
const ITEMS_AT_ONCE = 8;
const KINDS = { new: "New", changed: "Changed", renamed: "Renamed", removed: "Removed" };
const CAUSES = { restore: "An earlier version was put back", move: "The copy was rearranged" };

// The page's words are English; the order of day and month is the reader's if they use English too.
const locale = /^en(-[A-Z]{2})?$/.test(navigator.language) ? navigator.language : "en-GB";
const dayOf = (time) => new Date(time * 1000).toLocaleDateString(locale, { dateStyle: "long" });
const hourOf = (time) => new Date(time * 1000).toLocaleTimeString(locale, { timeStyle: "short" });

async function freshnessOf(site) {
  const { changed, cause } = site.news;
  const note = await load(fileOf(site, "checked"), { afresh: true });
  // The note is written once a day at most, so a sync within that day is a later check than it tells of.
  const noted = note?.time || 0;
  const checked = cause === "sync" && changed < noted + DAY ? Math.max(noted, changed) : noted;
  const days = Math.floor((Date.now() / 1000 - (checked || changed)) / DAY);
  let warning = null;
  if (days >= OVERDUE_DAYS && note?.frozen) {
    warning = [`This copy is ${counted(days, "day")} old.`, "It came from a ZIP file, and does not update itself."];
  } else if (days >= OVERDUE_DAYS) {
    warning = [
      `${facts.shared.here ? site.name : "The site"} has not been checked for ${counted(days, "day")}, so this copy may be out of date.`,
      "The computer that keeps it up to date may be off, or this one has not received the latest files. " +
        "Ask the person who shared it with you.",
    ];
  }
  return { changed: `Last changed ${dayOf(changed)}, ${hourOf(changed)}`, checked: checked ? `Checked ${dayOf(checked)}` : "", warning };
}

async function showFreshness() {
  const found = await Promise.all(sites.map(freshnessOf));
  const warnings = found.flatMap(({ warning }) => (warning ? [make("strong", {}, warning[0]), warning[1]] : []));
  byId("warning").hidden = !warnings.length;
  byId("warning").replaceChildren(...warnings);
  if (facts.shared.here) {
    const line = (site, { changed, checked }) =>
      make("li", {}, make("a", { href: linkTo(site, facts.start), dir: "auto" }, site.name), make("small", {}, checked || changed));
    byId("sites").replaceChildren(...sites.map((site, index) => line(site, found[index])));
  } else {
    for (const name of ["changed", "checked"]) byId(name).textContent = found[0][name];
  }
}

function showThoseBehind() {
  const lines = sites.flatMap((site) =>
    site.behind.map(([path, title, time]) =>
      make("li", {}, make("a", { href: linkTo(site, path), dir: "auto" }, title), make("small", {}, `as saved on ${dayOf(time)}`)),
    ),
  );
  byId("behind").hidden = !lines.length;
  byId("behind").append(...asList(lines, 0));
}

function asList(lines, others) {
  const shown = make("ul", {}, ...lines.slice(0, ITEMS_AT_ONCE));
  const rest = lines.slice(ITEMS_AT_ONCE);
  if (!rest.length) return [shown];
  const summary = make("summary", {}, `${(rest.length + others).toLocaleString("en")} more`);
  return [shown, make("details", {}, summary, make("ul", {}, ...rest), others ? make("small", {}, `and ${counted(others, "other")}`) : "")];
}

function newsLine(site, { kind, title, path, words }) {
  const name = path ? make("a", { href: linkTo(site, path) }, title) : make("span", { className: "gone" }, title);
  name.dir = "auto";
  const said = words.length ? [make("small", { dir: "auto" }, words.join(" · "))] : [];
  return make("li", {}, make("span", { className: `kind ${kind}` }, KINDS[kind]), name, ...said);
}

function showNews() {
  const updates = sites.flatMap((site) => site.news.updates.map((update) => ({ site, ...update })));
  if (facts.shared.here) updates.sort((one, other) => other.time - one.time);
  for (const { site, time, cause, items, more } of updates) {
    const detail = [hourOf(time), CAUSES[cause], facts.shared.here && site.name].filter(Boolean).join(" · ");
    const heading = make("h3", {}, dayOf(time), " ", make("small", {}, detail));
    const lines = items.map((item) => newsLine(site, item));
    byId("news").append(make("article", { className: "card" }, heading, ...asList(lines, more)));
  }
  if (!updates.length) {
    byId("news").append(make("p", { className: "card" }, "Nothing yet. New and changed pages will be listed here."));
  }
}
