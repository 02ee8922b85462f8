// Whether a field is for searching. The runtime and the recorder go by this one rule.
function isSearchBox(field) {
  if (field?.localName !== "input" || !/^(?:text|search)$/.test(field.type)) return false;
  const words = ["id", "class", "name", "placeholder", "aria-label", "title"].map((name) => field.getAttribute(name));
  const isOneOfMany = field.form?.querySelectorAll("input:is([type=text], [type=email], [type=password], :not([type])), textarea").length > 1;
  if (field.type === "search" || field.closest("[role=search], search")) return true;
  return !isOneOfMany && (/^(?:q|s|query|keys|keywords?)$/i.test(field.name) || /search|such|busca|recherch|zoek|cerca/i.test(words.join()));
}
