// Marks the part of the kit that is open in the menu.
const link = document.querySelector(`nav a[data-section="${document.body.dataset.section}"]`);
if (link) link.setAttribute("aria-current", "page");
