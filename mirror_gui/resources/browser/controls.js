// Finds what a reader would open on a page, and opens it as a pointer and a keyboard would.
const CONTROLS = `button, summary, select, input, label[for], a[href], [onclick], [onmouseover], [aria-expanded], [aria-haspopup],
  [role=tab], [role=button], [role=switch], [role=menuitem]`;
// Controls that say that they do something are left alone, whatever they would ask the server.
const ACTING = new RegExp(
  "\\b(?:delete|remove|discard|erase|trash|clear|reset|revert|cancel|(?:log|sign) ?(?:out|off|in|up|on)|register|(?:un)?subscribe" +
    "|(?:un)?(?:like|follow|watch)|(?:up|down)?vote|rate|helpful|yes|no|send|submit|save|post|publish|approve|reject|confirm" +
    "|accept|agree|allow|buy|order|pay|check ?out|book|reserve|donate|apply|join|add|report|flag|mark|archive|run|start|stop" +
    "|restart|enable|disable|update|upload|share|print|download)\\b",
  "i",
);

const shadowsOf = (root) => [...root.querySelectorAll("*")].flatMap((each) => (shadowRoots.has(each) ? [shadowRoots.get(each)] : []));
const everything = (root = document.body) => [...root.querySelectorAll("*"), ...shadowsOf(root).flatMap(everything)];
const isShown = (element) => element.checkVisibility({ visibilityProperty: true }) && element.getClientRects().length > 0;
const isRoute = (link) => /^#[!/]/.test(getAttribute.call(link, "href"));

function isLinkControl(link) {
  const written = getAttribute.call(link, "href");
  if (/^javascript:|^#$/i.test(written)) return true;
  if (written.startsWith("#")) return !isRoute(link) && link.matches("[role], [aria-expanded], [aria-controls], [onclick], [data-toggle], [data-bs-toggle]");
  const opensPicture = /\.(?:png|jpe?g|gif|webp|avif)(?:$|\?)/i.test(written) && !link.hasAttribute("download");
  return opensPicture && Boolean(link.querySelector("img") || noted.clickable.has(link) || Object.keys(link.dataset ?? {}).length);
}

// "search", "choice" or "click"; nothing for what is no control, or may not be touched.
function sortOf(element) {
  const isMarked = element.matches(CONTROLS);
  if (!isMarked && !element.onclick && !noted.clickable.has(element)) return undefined;
  if (element.disabled || element.matches("[data-confirm], [data-method], [hx-post], [hx-put], [hx-patch], [hx-delete]")) return undefined;
  if (element.localName === "input") return isSearchBox(element) ? "search" : element.type === "button" && !element.form ? "click" : undefined;
  if (/post/i.test(element.closest("form") && getAttribute.call(element.closest("form"), "method"))) return undefined;
  if (element.localName === "select") return "choice";
  if (element.localName === "label") return /^(?:checkbox|radio)$/.test(element.control?.type) ? "click" : undefined;
  if (element.form && element.type !== "button") return undefined;
  if (element.closest("a[href]")) return element.localName === "a" && isLinkControl(element) ? "click" : undefined;
  // A listener on a whole region serves the controls within it.
  return isMarked || element.querySelectorAll("*").length < 10 ? "click" : undefined;
}

function labelOf(element) {
  const attribute = (name) => getAttribute.call(element, name);
  const text = element.localName === "select" ? attribute("name") : element.textContent.trim().slice(0, 200);
  const label = attribute("aria-label") || text || attribute("title") || attribute("placeholder") || attribute("value");
  return (label || element.querySelector("img")?.alt || element.id).replace(/\s+/g, " ").slice(0, 60).toWellFormed();
}

// Each control by its key. Those of one group differ only in their words.
function controls() {
  const look = (element) => `${element?.localName}.${element?.classList[0] ?? ""}`.replace(/\d+/g, "");
  const [found, counts] = [new Map(), {}];
  for (const element of document.body ? everything() : []) {
    const sort = sortOf(element);
    if (!sort || !isShown(element)) continue;
    const label = labelOf(element);
    const isOpener = element.matches("summary, [role=tab], [aria-expanded], [aria-haspopup]");
    const doesSomething = ACTING.test(label) || /confirm/.test(getAttribute.call(element, "onclick"));
    if (sort === "click" && doesSomething && !isOpener) continue;
    const group = `${sort} ${look(element.parentElement)} ${look(element)} ${element.id.replace(/\d+/g, "")}`;
    const name = `${group} ${label}`;
    counts[name] = (counts[name] ?? 0) + 1;
    const isTab = element.matches("[role=tab], label");
    found.set(`${name} ${counts[name]}`, { element, sort, group, label, isTab, options: element.options?.length ?? 0 });
  }
  return found;
}

function fire(element, Type, names, more = {}) {
  for (const name of names) element.dispatchEvent(new Type(name, { bubbles: true, cancelable: true, composed: true, view: self, ...more }));
}

function click(element) {
  element.scrollIntoView({ block: "nearest", behavior: "instant" });
  const { x, y, width, height } = element.getBoundingClientRect();
  const where = { clientX: x + width / 2, clientY: y + height / 2, pointerType: "mouse", isPrimary: true };
  const target = element.querySelector("img") ?? element;
  fire(target, PointerEvent, ["pointerover", "mouseover", "pointerenter", "mouseenter", "pointerdown", "mousedown"], where);
  element.focus?.();
  fire(target, PointerEvent, ["pointerup", "mouseup", "click"], where);
}

function setValue(field, name, value) {
  Object.getOwnPropertyDescriptor(Object.getPrototypeOf(field), name).set.call(field, value); // past a framework's own setter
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
  fire(document.activeElement ?? document.body, KeyboardEvent, ["keydown", "keyup"], { key: "Escape", code: "Escape", keyCode: 27 });
  for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
}
