"""The sites with scripts that the stored copies are of. They are served as a proxy, and so need no port."""

import secrets

from tests.support.server import Reply, page, script

SCRIPTED, BUILT = "http://scripted.test/", "http://built.test/"
MENU = '<a href="/plain">Plain</a> <a href="/modules">Modules</a> <a href="/nonce">Nonce</a>'
APP = """
const views = {
  "/": () => ["rates", "team"].map((to) => `<a href="/${to}">All about the ${to}</a> `).join(""),
  "/rates": async () => `<p id="out">${await (await fetch("/api/" + "price")).json()}</p>`,
  "/team": () => "<p>Ann and Bob row</p>",
};
addEventListener("popstate", () => {});
document.getElementById("app").innerHTML = await views[location.pathname]();
"""


def with_nonce(_):
    nonce = secrets.token_hex(16)
    code = f'<script nonce="{nonce}">out.innerText = "Ran"</script>'
    return page(f'<p>A page with a new nonce for each request</p><p id="out"></p>{code}', validators=False)


def routes(price):
    words = "<p>What an advertisement costs on each of our pages this year</p>"
    shell = page('<div id="app"></div><script type="module" src="/app.js"></script>')
    quoted = Reply(f'"Price {price}"'.encode(), "application/json")
    return {
        SCRIPTED: page(MENU, title="Scripted"),
        f"{SCRIPTED}plain": page(f'{words}<p id="out"></p><script src="/plain.js"></script>'),
        f"{SCRIPTED}plain.js": script('out.innerText = location.hash || "Ran"'),
        f"{SCRIPTED}modules": page(f'{words}<p id="out"></p><script type="module" src="/main.js"></script>'),
        f"{SCRIPTED}main.js": script(
            'import {show} from "./show.js"; fetch("/price.json").then((reply) => reply.json()).then(show)'
        ),
        f"{SCRIPTED}show.js": script("export const show = (text) => out.innerText = text"),
        f"{SCRIPTED}price.json": quoted,
        f"{SCRIPTED}nonce": with_nonce,
        BUILT: shell,
        f"{BUILT}rates": shell,
        f"{BUILT}team": shell,
        f"{BUILT}app.js": script(APP),
        f"{BUILT}api/price": quoted,
    }
