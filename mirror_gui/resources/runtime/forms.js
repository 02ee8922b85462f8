// Leads a form to the page or the search that answers it in the copy. Any other form needs the internet.
function takeOverForms(site, book, known, reader) {
  // A field's name hides the form's method of the same name.
  const { getAttribute, setAttribute } = Element.prototype;
  const { submit } = HTMLFormElement.prototype;

  // A page that is only told the query answers it if its own scripts read it.
  function isAnswered(url, box) {
    const page = book.pageOf(url);
    if (!page?.search) return Boolean(page);
    return box ? known.searchPages.includes(page.path) : page.path === site.path;
  }

  // Returns whether the browser should not send the form itself.
  function takeOver(form, submitter) {
    const attribute = (name) => submitter?.getAttribute(`form${name}`) ?? getAttribute.call(form, name);
    const [url, method] = [site.live(attribute("action") || site.now()), attribute("method") ?? "get"];
    if (!isWeb(url) || /dialog/i.test(method)) return false;
    const isGet = !/post/i.test(method);
    const box = [...form.querySelectorAll("input")].find(isSearchBox);
    if (isGet) url.search = new URLSearchParams(new FormData(form, submitter));
    if (isGet && isAnswered(url, box)) {
      window.location.assign(site.destination(url));
      return true;
    }
    if (box && reader.searchTheCopy(box)) return true;
    if (navigator.onLine) setAttribute.call(form, "action", url);
    else say("This form needs the internet. Nothing was sent.");
    return !navigator.onLine;
  }

  addEventListener("submit", (event) => {
    if (!event.defaultPrevented && takeOver(event.target, event.submitter)) event.preventDefault();
  });
  HTMLFormElement.prototype.submit = function () {
    if (!takeOver(this)) submit.call(this);
  };
}
