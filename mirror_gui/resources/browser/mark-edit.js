// Marks one edit in a previewed page, and scrolls to it. Returns whether it can be seen there.
({ removed, added, before, after, picture }) => {
  const squashed = (text) => text.replace(/\s+/g, "");
  const LOOK = "all: unset !important; color: #1b2130 !important; border-radius: 3px !important; padding: 0 2px !important;";

  function make(tag, style) {
    const element = document.createElement(tag);
    element.style.cssText = LOOK + style;
    return element;
  }

  // A closed menu, tab or fold is opened.
  function reveal(element) {
    for (let each = element; each; each = each.parentElement) {
      if (each.localName === "details") each.open = true;
      const style = getComputedStyle(each);
      if (style.display === "none") each.style.setProperty("display", "block", "important");
      if (style.visibility === "hidden") each.style.setProperty("visibility", "visible", "important");
      if (style.opacity === "0") each.style.setProperty("opacity", "1", "important");
    }
    element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    return element.getClientRects().length > 0;
  }

  if (picture) {
    const image = [...document.images].find((each) => decodeURIComponent(new URL(each.src || "about:").pathname) === `/${picture}`);
    image?.style.setProperty("outline", "5px solid #1a9850", "important");
    return Boolean(image) && reveal(image);
  }

  // The page's text without its spaces, which depend on the markup, and where each node's begins.
  const nodes = [];
  let text = "";
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode()); ) {
    const own = squashed(node.data);
    if (!own || node.parentElement.closest("script, style, template, iframe, noscript:not([data-as-shown])")) continue;
    nodes.push({ node, start: text.length, end: text.length + own.length });
    text += own;
  }
  const [left, middle, right] = [before, added, after].map(squashed);
  const tries = [[left, right], [left, ""], ["", right], [left.slice(-15), ""], ["", ""]];
  const [lead, tail] = tries.find(([l, r]) => l + middle + r && text.includes(l + middle + r)) ?? [];
  if (lead === undefined) return false;
  const start = text.indexOf(lead + middle + tail) + lead.length;
  const end = start + middle.length;

  // The offset in a node that lies after so many of its characters, not counting spaces.
  const offsetIn = (node, count) => node.data.match(new RegExp(`^(?:\\s*\\S){${count}}`))[0].length;
  const marks = nodes
    .filter((each) => middle && each.start < end && each.end > start)
    .map((each) => {
      const range = new Range();
      range.setStart(each.node, offsetIn(each.node, Math.max(0, start - each.start) + 1) - 1);
      range.setEnd(each.node, offsetIn(each.node, Math.min(end, each.end) - each.start));
      const mark = make("ins", "background: #b5f0c8 !important; text-decoration: underline !important; outline: 2px solid #1a9850 !important");
      range.surroundContents(mark);
      return mark;
    });
  if (!removed) return reveal(marks[0]);
  const struck = make("del", "background: #ffd0cc !important; text-decoration: line-through !important; white-space: pre-line !important; margin: 0 .25em !important");
  struck.textContent = removed;
  if (marks.length) {
    marks[0].before(struck);
  } else {
    const at = nodes.find((each) => each.end >= start);
    const range = new Range();
    range.setStart(at.node, offsetIn(at.node, start - at.start));
    range.insertNode(struck);
    if (after.startsWith("\n") && before.endsWith("\n")) struck.style.setProperty("display", "block", "important");
  }
  return reveal(struck);
}
