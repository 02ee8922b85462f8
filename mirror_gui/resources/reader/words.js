// Cuts a query into terms, as offline/reader/search/words.py cuts the pages.
const CHANGED = new RegExp(`[${facts.words.ignored}${Object.keys(facts.words.speltAs).join("")}]`, "gu");
const UNSPACED = new RegExp(`[${facts.words.unspaced}]+`, "gu");
const WORD = "[\\p{L}\\p{N}][\\p{L}\\p{N}\\p{M}]*";
const NAME = new RegExp(`${WORD}(?:[._]{1,3}${WORD})*`, "gu");

const DASH_IN_A_CODE = /(?<=[a-z])[-‐‒–](?=[0-9])|(?<=[0-9])[-‐‒–](?=[a-z])/g;

const isUnspaced = (term) => term.search(UNSPACED) === 0;

function folded(text) {
  const apart = text.normalize("NFKD").toLowerCase();
  return apart.replace(CHANGED, (found) => facts.words.speltAs[found] || "").normalize("NFC");
}

function runsOf(word) {
  const runs = /^[a-z0-9]+$/.test(word) ? word.match(/[a-z]+|[0-9]+/g) : [];
  return runs.length && runs.length <= facts.words.mostRuns ? runs : [word];
}

// A page must have all the `words`. `joints` are neighbours within an identifier, and `names` are
// the words with identifiers left whole.
function termsIn(text) {
  text = folded(text).replace(DASH_IN_A_CODE, ".");
  const words = [];
  const joints = [];
  for (const run of text.match(UNSPACED) || []) {
    const characters = [...run];
    if (characters.length === 1) words.push(run);
    characters.slice(1).forEach((second, index) => words.push(characters[index] + second));
  }
  const names = [...words];
  for (const name of text.replace(UNSPACED, " ").match(NAME) || []) {
    names.push(name);
    const parts = name.split(/[._]+/).flatMap(runsOf);
    words.push(...parts);
    parts.slice(1).forEach((second, index) => joints.push(`${parts[index]}.${second}`));
  }
  const cut = (terms) => [...new Set(terms.map((term) => [...term].slice(0, facts.words.longest).join("")))];
  return { words: cut(words), joints: cut(joints), names: cut(names) };
}

function shardOf(term, shards) {
  const [first, second] = term;
  return (first.codePointAt(0) * 31 + (second && !isUnspaced(term) ? second.codePointAt(0) : 0)) % shards;
}

// Most sites end every title with their own name, which tells one page from another no better.
function shortTitle(title, ending) {
  return ending && title.endsWith(ending) ? title.slice(0, -ending.length) : title;
}

// One letter would begin too many words.
const mayContinue = (term) => term.length > 1 || isUnspaced(term);
