// Whether a field is for searching. The runtime and the recorder go by this one rule.
function isSearchBox(field) {
  if (field?.localName !== "input" || !/^(?:text|search)$/.test(field.type)) return false;
  const words = ["id", "class", "name", "placeholder", "aria-label", "title"].map((name) => field.getAttribute(name));
  const typedIn = "input:is([type=text], [type=email], [type=password], :not([type])), textarea";
  const isOneOfMany = field.form?.querySelectorAll(typedIn).length > 1;
  if (field.type === "search" || field.closest("[role=search], search")) return true;
  const hasUsualName = /^(?:q|s|query|keys|keywords?)$/i.test(field.name);
  return !isOneOfMany && (hasUsualName || /search|such|busca|recherch|zoek|cerca/i.test(words.join()));
}
