// Loads the shards that a query needs, and ranks the pages.
const COUNT_LEVELS = 13;
const WORD_START_WORTH = 0.4; // against a whole word
const CLOSELY_READ = 20; // best pages, whose text is loaded to see if the words stand together
const loading = new Map();

window.readerData = (value) => (document.currentScript.data = value);

const sites = []; // the copies that this page serves
const fileOf = (site, name) => `${site.root}${facts.folder}${name}.js`;

// Gives null for a file that is not there, and tries it again next time: Dropbox may still be at work.
function load(name, { afresh } = {}) {
  if (afresh || !loading.has(name)) {
    const script = document.createElement("script");
    const arrival = new Promise((resolve) => {
      script.onload = script.onerror = () => {
        script.remove();
        if (!script.data) loading.delete(name);
        resolve(script.data || null);
      };
    });
    loading.set(name, arrival);
    script.src = name;
    document.head.append(script);
  }
  return loading.get(name);
}

async function loadPart(site, name) {
  const part = await load(fileOf(site, `index/p${name}`));
  if (part && !part.byId) {
    Object.assign(part, { site, name });
    part.byId = new Map();
    part.length = 0;
    for (const [id, [path, title, length, batch, key]] of Object.entries(part.pages)) {
      part.byId.set(id, { site, path, title: shortTitle(title, site.titleEnding), length, batch, key });
      part.length += length;
    }
  }
  return part;
}

const loadParts = () => Promise.all(sites.flatMap((site) => site.parts.map((name) => loadPart(site, name))));

// A shard has a line for each term, in order: the term, then a number and a letter for each of its pages.
function* postings(shard, term) {
  const start = `\n${term}${mayContinue(term) ? "" : " "}`;
  let at = shard.terms.indexOf(start);
  while (at >= 0 && shard.terms.startsWith(start, at)) {
    const end = shard.terms.indexOf("\n", at + 1);
    const [found, list] = shard.terms.slice(at + 1, end).split(" ");
    const worth = found === term || isUnspaced(term) ? 1 : WORD_START_WORTH;
    // A joint's first word is there by itself too.
    if (term.includes(".") || !found.includes(".")) {
      for (const [, number, letter] of list.matchAll(/([0-9a-f]+)([A-Z])/g)) {
        const code = letter.charCodeAt(0) - 65;
        yield [shard.pages[parseInt(number, 16)], 2 ** ((code % COUNT_LEVELS) / 1.5), code >= COUNT_LEVELS, worth];
      }
    }
    at = end;
  }
}

// How much of the title a term is, from 0 to 1.
function titleShare(page, term) {
  page.titleTerms ||= termsIn(page.title);
  const { words, joints } = page.titleTerms;
  const place = (term.includes(".") ? joints : words).findIndex((each) => each.startsWith(term));
  if (place < 0) return 0;
  const worth = words.includes(term) || joints.includes(term) ? 1 : WORD_START_WORTH;
  return worth * (0.4 + 0.3 / (place + 1) + 0.3 / words.length);
}

// BM25, with more for a heading and more again for the title.
async function scoresFor(term, parts, outcome) {
  const shardIn = (part) => load(fileOf(part.site, `index/p${part.name}-${shardOf(term, part.shards)}`));
  const shards = await Promise.all(parts.map(shardIn));
  const total = parts.reduce((sum, part) => sum + part.byId.size, 0);
  const usualLength = parts.reduce((sum, part) => sum + part.length, 0) / total || 1;
  const scores = new Map();
  shards.forEach((shard, index) => {
    if (!shard) outcome.isWhole = false;
    for (const [id, count, isHeading, worth] of shard ? postings(shard, term) : []) {
      const page = parts[index].byId.get(id);
      if (!page) continue;
      const often = (2.2 * count) / (count + 1.2 * (0.4 + (0.6 * page.length) / usualLength));
      const score = worth * (often + isHeading) + (isHeading ? 3 * titleShare(page, term) : 0);
      scores.set(page, Math.max(score, scores.get(page) || 0));
    }
  });
  const rarity = Math.log(1.5 + (total - scores.size) / (scores.size + 0.5));
  scores.forEach((score, page) => scores.set(page, score * rarity));
  return scores;
}

// `pages` come best first. `isWhole` is false if some file of the index is missing.
async function search({ words, joints }) {
  const wanted = await loadParts();
  const parts = wanted.filter(Boolean);
  const outcome = { pages: [], isWhole: sites.length > 0 && parts.length === wanted.length };
  const scores = await Promise.all([...words, ...joints].map((term) => scoresFor(term, parts, outcome)));
  const within = (lists) => (page) => lists.every((list) => list.has(page));
  const withWords = [...scores[0].keys()].filter(within(scores.slice(0, words.length)));
  const withJoints = withWords.filter(within(scores));
  const bestFirst = (one, other) => other.score - one.score || (one.page.path < other.page.path ? -1 : 1);
  const ranked = (withJoints.length ? withJoints : withWords)
    .map((page) => ({ page, score: scores.reduce((sum, list) => sum + (list.get(page) || 0), 0) }))
    .sort(bestFirst);
  if (words.length > 1) {
    const reread = async (each) => (each.score *= phraseWorth(await sectionsOf(each.page), words));
    await Promise.all(ranked.slice(0, CLOSELY_READ).map(reread));
  }
  outcome.pages = ranked.sort(bestFirst).map(({ page }) => page);
  return outcome;
}
