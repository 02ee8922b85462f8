// Finds what a reader would open on a page, and opens it as a pointer and a keyboard would.
const CONTROLS = `button, summary, select, input, label[for], a[href], [onclick], [onmouseover], [aria-expanded],
  [aria-haspopup], [role=tab], [role=button], [role=switch], [role=menuitem]`;
const TOGGLES = "[role], [aria-expanded], [aria-controls], [onclick], [data-toggle], [data-bs-toggle]";
const SENDING = "[data-confirm], [data-method], [hx-post], [hx-put], [hx-patch], [hx-delete]";
// Controls that say that they do something are left alone, whatever they would ask the server.
const ACTING = new RegExp(
  "\\b(?:delete|remove|discard|erase|trash|clear|reset|revert|cancel|(?:log|sign) ?(?:out|off|in|up|on)|register" +
    "|(?:un)?subscribe|(?:un)?(?:like|follow|watch)|(?:up|down)?vote|rate|helpful|yes|no|send|submit|save|post" +
    "|publish|approve|reject|confirm|accept|agree|allow|buy|order|pay|check ?out|book|reserve|donate|apply|join|add" +
    "|report|flag|mark|archive|run|start|stop|restart|enable|disable|update|upload|share|print|download)\\b",
  "i",
);

// A field's name hides the form's property of the same name, and name="id" is a common one.
const matches = (element, selector) => Element.prototype.matches.call(element, selector);
const closest = (element, selector) => Element.prototype.closest.call(element, selector);
const idOf = (element) => getAttribute.call(element, "id") ?? "";

const shadowsOf = (root) =>
  [...root.querySelectorAll("*")].flatMap((each) => (shadowRoots.has(each) ? [shadowRoots.get(each)] : []));
const everything = (root = document.body) => [...root.querySelectorAll("*"), ...shadowsOf(root).flatMap(everything)];
const isShown = (element) =>
  element.checkVisibility({ visibilityProperty: true }) && element.getClientRects().length > 0;
const hasTypedField = (form) =>
  Boolean(form?.querySelector("textarea, input:not([type=hidden], [type=submit], [type=button])"));
const isPicture = (address) => /\.(?:png|jpe?g|gif|webp|avif)$/i.test(address.replace(/[?#].*/, ""));

// A link is a control if it leads nowhere, or a script shows its picture in a lightbox.
function sortOfLink(link) {
  const written = getAttribute.call(link, "href");
  if (/^javascript:|^#$/i.test(written)) return "click";
  if (written.startsWith("#")) return link.matches(TOGGLES) && !/^#[!/]/.test(written) ? "click" : undefined;
  if (link.hasAttribute("download")) return undefined;
  const [hasPicture, isHeard] = [link.querySelector("img"), noted.clickable.has(link)];
  const mayHaveScript = hasPicture || isHeard || Object.keys(link.dataset).length;
  // In the copy the runtime answers with the site's address, which is too slow to ask of every link.
  if (mayHaveScript && isPicture(link.getAttribute("href"))) return "click";
  return hasPicture && isHeard && !link.closest("header, nav") ? "link" : undefined;
}

// "search", "choice", "click", or "link" for one that leads to a page if its script fails.
// Nothing for what is no control, or may not be touched.
function sortOf(element) {
  const isMarked = matches(element, CONTROLS);
  if (!isMarked && !element.onclick && !noted.clickable.has(element)) return undefined;
  if (element.disabled || matches(element, SENDING)) return undefined;
  if (isSearchBox(element)) return "search";
  const form = closest(element, "form");
  if (form && /post/i.test(getAttribute.call(form, "method"))) return undefined;
  if (element.localName === "select") return hasTypedField(element.form) ? undefined : "choice";
  if (element.localName === "input") return element.type === "button" && !element.form ? "click" : undefined;
  if (element.localName === "label") return /^(?:checkbox|radio)$/.test(element.control?.type) ? "click" : undefined;
  if (element.form && element.type !== "button") return undefined;
  if (closest(element, "a[href]")) return element.localName === "a" ? sortOfLink(element) : undefined;
  // A listener on a whole region serves the controls within it.
  return isMarked || element.querySelectorAll("*").length < 10 ? "click" : undefined;
}

function labelOf(element) {
  const attribute = (name) => getAttribute.call(element, name);
  const text = element.localName === "select" ? attribute("name") : element.textContent.trim().slice(0, 200);
  const label = attribute("aria-label") || text || attribute("title") || attribute("placeholder") || attribute("value");
  return (label || element.querySelector("img")?.alt || idOf(element)).replace(/\s+/g, " ").slice(0, 60).toWellFormed();
}

// Each control by its key, which is the same in the copy. Those of one group differ only in their words.
function controls() {
  const look = (element) => `${element?.localName}.${element?.classList[0] ?? ""}`.replace(/\d+/g, "");
  const [found, counts] = [new Map(), {}];
  for (const element of document.body ? everything() : []) {
    const sort = sortOf(element);
    // A link's address is another in the copy, so it has no part in the key.
    const isPictureLink = element.localName === "a" && element.querySelector("img");
    if (!(sort || isPictureLink) || !isShown(element)) continue;
    const label = labelOf(element);
    const isOpener = matches(element, "summary, [role=tab], [aria-expanded], [aria-haspopup]");
    const doesSomething = ACTING.test(label) || /confirm/.test(getAttribute.call(element, "onclick"));
    if (sort !== "search" && sort !== "choice" && doesSomething && !isOpener) continue;
    const prefix = sort === "search" || sort === "choice" ? sort : "click";
    const group = `${prefix} ${look(element.parentElement)} ${look(element)} ${idOf(element).replace(/\d+/g, "")}`;
    const name = isPictureLink ? group : `${group} ${label}`;
    counts[name] = (counts[name] ?? 0) + 1;
    const options = [...(element.options ?? [])].filter((each) => each.value && !each.defaultSelected && each.index);
    const about = { sort, group, label, is_tab: matches(element, "[role=tab], label") };
    about.leads_to = isPictureLink ? String(element.href) : "";
    found.set(`${name} ${counts[name]}`, { element, ...about, options: options.map((each) => each.index) });
  }
  return found;
}

function fire(element, Type, names, more = {}) {
  const how = { bubbles: true, cancelable: true, composed: true, view: self, ...more };
  for (const name of names) element.dispatchEvent(new Type(name, how));
}

function click(element) {
  element.scrollIntoView({ block: "nearest", behavior: "instant" });
  const { x, y, width, height } = element.getBoundingClientRect();
  const where = { clientX: x + width / 2, clientY: y + height / 2, pointerType: "mouse", isPrimary: true };
  const target = element.querySelector("img") ?? element;
  fire(target, PointerEvent, ["pointerover", "mouseover", "pointerenter", "mouseenter"], where);
  fire(target, PointerEvent, ["pointerdown", "mousedown"], where);
  element.focus?.();
  fire(target, PointerEvent, ["pointerup", "mouseup", "click"], where);
}

function setValue(field, name, value) {
  // Past a framework's own setter.
  Object.getOwnPropertyDescriptor(Object.getPrototypeOf(field), name).set.call(field, value);
  fire(field, Event, ["input"]);
}

async function type(box, word) {
  click(box);
  fire(box, FocusEvent, ["focus", "focusin"]);
  await rest(300);
  const key = { key: word.at(-1), keyCode: word.toUpperCase().charCodeAt(word.length - 1) };
  fire(box, KeyboardEvent, ["keydown"], key);
  setValue(box, "value", word);
  fire(box, KeyboardEvent, ["keyup"], key);
}

function choose(list, option) {
  setValue(list, "selectedIndex", option);
  fire(list, Event, ["change"]);
}

function closeWhatIsOpen() {
  const key = { key: "Escape", code: "Escape", keyCode: 27 };
  fire(document.activeElement ?? document.body, KeyboardEvent, ["keydown", "keyup"], key);
  for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
}
