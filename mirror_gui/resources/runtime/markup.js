const inAttribute = (text) => text.replaceAll("&", "&amp;").replaceAll('"', "&quot;");

// Has a method or a setter get the arguments that `change` makes of those that it was given.
function changeArguments(owner, name, change) {
  const found = Object.getOwnPropertyDescriptor(owner, name);
  const native = found.set ?? found.value;
  function changed(...given) {
    return native.apply(this, change.call(this, ...given));
  }
  Object.defineProperty(owner, name, { ...found, [found.set ? "set" : "value"]: changed });
}

// Translates the addresses in markup that scripts write. That is done in the text, as parsing it starts the loading.
function translateMarkup(translator) {
  const SCRIPT_TEXT = /(?<=<script\b[^>]*>)([^]*?)(?=<\/script)/i;
  const START_TAG = /<([a-z]+)\s(?:[^>"']|"[^"]*"|'[^']*')*>/gi;
  const ATTRIBUTE = /\s([\w:-]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+)))?/g;
  const STYLE_TEXT = /(<style\b[^>]*>)([^]*?)(?=<\/style)/gi;
  const decoder = new DOMParser();
  const { parseFromString } = DOMParser.prototype;
  const nameAndValue = ([, name, inDouble, inSingle, bare]) => [name.toLowerCase(), inDouble ?? inSingle ?? bare];

  function withoutReferences(value) {
    const parsed = parseFromString.call(decoder, `<p title="${value.replaceAll('"', "&quot;")}">`, "text/html");
    return parsed.body.firstChild.title;
  }

  function inTag(text, writtenName) {
    const tag = writtenName.toLowerCase();
    if (!(tag in LOADED || text.includes("url("))) return text;
    const values = new Map([...text.matchAll(ATTRIBUTE)].map(nameAndValue));
    return text.replace(ATTRIBUTE, (whole, ...groups) => {
      const [name, value] = nameAndValue([whole, ...groups]);
      if (isSeal(name) && tag in LOADED) return "";
      if (!value || !needsTranslating(tag, name)) return whole;
      const plain = value.includes("&") ? withoutReferences(value) : value;
      const translated = translator.inElement(tag, name, plain, (other) => values.get(other));
      return translated === plain ? whole : ` ${name}="${inAttribute(translated)}"`;
    });
  }

  const inStyle = (_, startTag, text) => startTag + translator.inCss(text);

  function inMarkup(markup) {
    const parts = `${markup}`.split(SCRIPT_TEXT); // every other one is the text of a script
    const inTags = (part) => part.replace(START_TAG, inTag).replace(STYLE_TEXT, inStyle);
    return parts.map((part, at) => (at % 2 ? part : inTags(part))).join("");
  }

  function asContent(markup) {
    const isText = ["script", "textarea", "style"].includes(this.localName);
    return [markup === null || isText ? markup : inMarkup(markup)];
  }

  changeArguments(Element.prototype, "innerHTML", asContent);
  changeArguments(ShadowRoot.prototype, "innerHTML", asContent);
  changeArguments(Element.prototype, "outerHTML", (markup) => [inMarkup(markup)]);
  changeArguments(Element.prototype, "insertAdjacentHTML", (where, markup) => [where, inMarkup(markup)]);
  changeArguments(Range.prototype, "createContextualFragment", (markup) => [inMarkup(markup)]);
  changeArguments(DOMParser.prototype, "parseFromString", (text, type) => [
    type === "text/html" ? inMarkup(text) : text,
    type,
  ]);
  for (const name of ["write", "writeln"]) {
    changeArguments(Document.prototype, name, (...parts) => [inMarkup(parts.join(""))]);
  }
}
