// Has properties such as `src` and `pathname` go through the translated attributes.
function translateProperties(site, translator) {
  const URL_PARTS = ["origin", "protocol", "host", "hostname", "port", "pathname", "search", "hash"];

  // Redefines a property where an element of this name inherits it from, if it has it at all.
  function define(tag, name, how) {
    let owner = document.createElement(tag);
    while (owner && !Object.hasOwn(owner, name)) owner = Object.getPrototypeOf(owner);
    if (owner) Object.defineProperty(owner, name, how);
  }

  const attribute = (name) => ({
    get() {
      const value = this.getAttribute(name);
      if (value === null) return "";
      return name === "srcset" ? (asSet.get(this)?.srcset ?? value) : (site.live(value)?.href ?? value);
    },
    set(value) {
      this.setAttribute(name, value);
    },
  });

  const partOfLink = (part) => ({
    get() {
      return parseUrl(this.href)?.[part] ?? "";
    },
    set(value) {
      if (URL.canParse(this.href)) this.href = Object.assign(new URL(this.href), { [part]: value });
    },
  });

  for (const [tag, names] of Object.entries({ ...LOADED, a: ["href"], area: ["href"], base: ["href"] })) {
    for (const name of names) define(tag, name, attribute(name));
    for (const name of ["crossOrigin", "integrity"]) define(tag, name, { get: () => null, set() {} });
  }
  for (const tag of ["a", "area"]) {
    for (const part of URL_PARTS) define(tag, part, partOfLink(part));
    define(tag, "toString", { value: attribute("href").get });
  }
  define("script", "type", { set: attribute("type").set });
  self.Audio = new Proxy(Audio, {
    construct: (Native, given) => new Native(...given.map((each) => translator.local(`${each}`))),
  });
}
