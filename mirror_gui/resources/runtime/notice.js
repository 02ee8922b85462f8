let notice; // the element that shows now

// Tells the reader something for a few seconds, with a link to `url` if that is given.
function say(words, url) {
  const SHOWN_MS = 6000;
  notice?.remove();
  const shown = document.createElement("div");
  const box = shown.attachShadow({ mode: "open" }).appendChild(document.createElement("p"));
  box.role = "status";
  box.style.cssText = `all: initial; position: fixed; z-index: 2147483647; inset: auto 16px 24px; margin: auto;
    width: fit-content; padding: 12px 18px; border-radius: 8px; background: #22262f; color: #e7eaf0;
    font: 15px/1.4 system-ui, sans-serif; box-shadow: 0 4px 16px #0006`;
  box.append(words, " ");
  if (url) {
    const link = box.appendChild(document.createElement("a"));
    link.textContent = `Open it on ${url.hostname}`;
    link.style.color = "#8db0ff";
    link.href = url;
  }
  document.documentElement.append(shown);
  // No z-index gets above a modal dialog, which is where search boxes often are.
  box.popover = "manual";
  box.showPopover?.();
  notice = shown;
  setTimeout(() => shown.remove(), SHOWN_MS);
}

// Whether an address outside the copy can be reached. If not, the reader is told.
function mayLeaveFor(url) {
  const isOutOfReach = isWeb(url) && !navigator.onLine;
  if (isOutOfReach) say("That is not in this copy. It needs the internet.", url);
  return !isOutOfReach;
}
