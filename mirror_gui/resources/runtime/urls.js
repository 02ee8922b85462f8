// Small questions about addresses, for pages and workers alike.
function isWeb(url) {
  return url?.protocol === "http:" || url?.protocol === "https:";
}

function parseUrl(text, base) {
  return URL.canParse(text, base) ? new URL(text, base) : undefined;
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
