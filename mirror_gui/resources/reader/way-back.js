// Gives a page a small way back to the reader page, and says so if the page is out of date.
(copy) => {
  "use strict";
  const tag = document.currentScript;
  // To a page with the runtime, `src` is a live address. The attribute itself counts the folders above.
  const depth = tag.attributes.src.value.split("../").length;
  tag.remove();
  if (top !== self) return;
  const steps = location.href.replace(/[?#].*/, "").split("/");
  const path = steps.splice(-depth).map(decodeURIComponent).join("/");
  const STYLE = `
    :host { all: initial; position: fixed; z-index: 2147483646; inset: auto auto 8px 8px; display: flex; gap: 6px;
      align-items: end; max-width: calc(100vw - 16px); pointer-events: none }
    button, p { margin: 0; padding: 5px 11px; border: 1px solid #fff5; border-radius: 14px; pointer-events: auto;
      font: 13px/16px system-ui, sans-serif; box-shadow: 0 1px 4px #0005 }
    button { flex: none; background: #22262f; color: #e7eaf0; opacity: .75; cursor: pointer }
    button:hover, button:focus-visible { opacity: 1 }
    p { background: #fdf2d9; color: #5c3a00; border-color: #d9820b }
    @media print { button { display: none } }`;

  const make = (name, properties) => Object.assign(document.createElementNS("http://www.w3.org/1999/xhtml", name), properties);
  const holder = make("div");
  const back = make("button", { textContent: "⌂ Search and what is new", role: "link" });
  back.onclick = () => location.assign([...steps, encodeURIComponent(copy.page)].join("/"));
  const shown = holder.attachShadow({ mode: "open" });
  shown.append(make("style", { textContent: STYLE }), back);
  if (Object.hasOwn(copy.behind, path)) {
    const day = new Date(copy.behind[path] * 1000).toLocaleDateString("en-GB", { dateStyle: "long" });
    const words = `This page could not be brought up to date. It is as it was saved on ${day}.`;
    shown.append(make("p", { textContent: words, role: "note" }));
  }
  // A framework that takes over the whole document may throw it out.
  const show = () => holder.isConnected || document.documentElement.append(holder);
  addEventListener("load", () => {
    show();
    new MutationObserver(show).observe(document.documentElement, { childList: true });
  });
}
