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
  const ENTITY = /&(?:amp|#x([\da-f]{1,5})|#(\d{1,6}));/gi;
  const character = (_, hex, decimal = 38) => String.fromCodePoint(hex ? parseInt(hex, 16) : decimal);
  const nameAndValue = ([, name, inDouble, inSingle, bare]) => [name.toLowerCase(), inDouble ?? inSingle ?? bare];

  function inTag(text, writtenName) {
    const tag = writtenName.toLowerCase();
    if (!(tag in LOADED)) return text;
    const values = new Map([...text.matchAll(ATTRIBUTE)].map(nameAndValue));
    return text.replace(ATTRIBUTE, (whole, ...groups) => {
      const [name, value] = nameAndValue([whole, ...groups]);
      if (isSeal(name)) return "";
      if (!value || !LOADED[tag].includes(name)) return whole;
      const plain = value.replace(ENTITY, character);
      const translated = translator.inElement(tag, name, plain, (other) => values.get(other));
      return translated === plain ? whole : ` ${name}="${inAttribute(translated)}"`;
    });
  }

  function inMarkup(markup) {
    const parts = `${markup}`.split(SCRIPT_TEXT); // every other one is the text of a script
    return parts.map((part, at) => (at % 2 ? part : part.replace(START_TAG, inTag))).join("");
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
