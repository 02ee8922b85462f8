// Finds the passage of a page that best answers a query.
const SNIPPET_LENGTH = 220;
const LEAD_IN = 60;
const MOST_HITS = 200; // of one term in one passage
const ENDS_IN_LETTER = /[\p{L}\p{N}]$/u;
const STARTS_WITH_LETTER = /^[\p{L}\p{N}]/u;

// Where the terms begin a word in folded text, in order: [start, end, term, is a whole word].
function hitsIn(plain, terms) {
  const hits = [];
  const isDigit = (character) => /\d/.test(character);
  const continues = (letter, neighbour, own) =>
    letter.test(neighbour) && !isUnspaced(neighbour) && isDigit(neighbour) === isDigit(own);
  for (const term of terms) {
    const anywhere = isUnspaced(term);
    let count = 0;
    for (let at = plain.indexOf(term); at >= 0 && count < MOST_HITS; at = plain.indexOf(term, at + 1)) {
      const end = at + term.length;
      if (!anywhere && continues(ENDS_IN_LETTER, plain.charAt(at - 1), term[0])) continue;
      const isWhole = anywhere || !continues(STARTS_WITH_LETTER, plain.charAt(end), term.at(-1));
      if (!isWhole && !mayContinue(term)) continue;
      hits.push([at, end, term, isWhole]);
      count++;
    }
  }
  return hits.sort((one, other) => one[0] - other[0]);
}

// The same in text as it is written. Folding changes lengths, so it goes letter by letter.
function hitsAsWritten(text, terms) {
  if (/^[ -~]*$/.test(text)) return hitsIn(text.toLowerCase(), terms);
  let plain = "";
  const starts = [];
  const ends = [];
  for (const { 0: letter, index } of text.matchAll(/\P{M}\p{M}*/gu)) {
    plain += letter.length === 1 && letter < "\x80" ? letter.toLowerCase() : folded(letter);
    while (starts.length < plain.length) {
      starts.push(index);
      ends.push(index + letter.length);
    }
  }
  return hitsIn(plain, terms).map(([start, end, ...rest]) => [starts[start], ends[end - 1], ...rest]);
}

// The stretch of one snippet's length that has the most different terms, closest together.
function bestStretch(hits) {
  let best = { start: 0, worth: 0 };
  hits.forEach(([start], first) => {
    const worths = new Map();
    for (let next = first; next < hits.length && hits[next][1] <= start + SNIPPET_LENGTH - LEAD_IN; next++) {
      const [at, , term, isWhole] = hits[next];
      const worth = (isWhole ? 1 : 0.7) - (at - start) / (4 * SNIPPET_LENGTH);
      worths.set(term, Math.max(worth, worths.get(term) || 0));
    }
    const worth = [...worths.values()].reduce((sum, each) => sum + each, 0);
    if (worth > best.worth) best = { start, worth };
  });
  return best;
}

function excerpt(text, terms) {
  const hit = bestStretch(hitsAsWritten(text, terms)).start;
  let start = Math.max(0, Math.min(hit - LEAD_IN, text.length - SNIPPET_LENGTH));
  const space = text.indexOf(" ", start);
  if (start && space >= 0 && space < hit) start = space + 1;
  let end = Math.min(text.length, start + SNIPPET_LENGTH);
  const lastSpace = text.lastIndexOf(" ", end);
  if (end < text.length && lastSpace > end - 25) end = lastSpace;
  const whole = text.slice(start, end).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, "");
  return (start ? "… " : "") + whole + (end < text.length ? " …" : "");
}

async function sectionsOf(page) {
  const stored = (await load(fileOf(page.site, `text/t${page.batch}`)))?.[page.key];
  if (!stored) return [];
  page.sections ||= stored.map(([anchor, heading, text]) => {
    const plainHeading = folded(heading);
    return { anchor, heading, text, plainHeading, plain: `${plainHeading} ${folded(text)}` };
  });
  return page.sections;
}

// What a page's score is multiplied by for having the words side by side, and more so in a heading.
function phraseWorth(sections, words) {
  // Terms are letters and digits only. Pairs of unspaced characters overlap by one.
  const phrase = new RegExp(
    words.map((word, index) => (index < words.length - 1 ? continued(word, words[index + 1]) : word)).join(""),
    "u",
  );
  const having = sections.filter(({ plain }) => phrase.test(plain));
  const isHeading = having.some(({ plainHeading }) => phrase.test(plainHeading));
  return 1 + 0.2 * Math.log2(1 + having.length) + 0.3 * isHeading;
}

function continued(word, next) {
  const [first, second] = word;
  if (!isUnspaced(word)) return `${word}[\\p{L}\\p{N}]{0,12}[^\\p{L}\\p{N}]{0,3}`;
  return second && next.startsWith(second) ? first : `${word}.?`;
}

// `terms` in the answer are the ones to mark: identifiers as a whole, if the page has them so.
async function passageOf(page, { words, names }) {
  const sections = await sectionsOf(page);
  const terms = names.every((name) => sections.some(({ plain }) => plain.includes(name))) ? names : words;
  let best = { worth: -1, anchor: "", heading: "", text: "" };
  for (const section of sections) {
    const worthOf = (plain) => bestStretch(hitsIn(plain, terms)).worth;
    const worth = worthOf(section.plain) + worthOf(section.plainHeading) / 2 + (section.text ? 0.01 : 0);
    if (worth > best.worth) best = { ...section, worth };
  }
  const anchor = best.worth > 0.01 ? best.anchor : "";
  return { anchor, heading: best.heading, text: excerpt(best.text, terms), terms };
}
