"""The copy's pages are tried with no network, beside what the live ones showed."""

from tests.support.mirror import links, problems
from tests.support.scripted import ON_A_DISK
from tests.support.server import page, script


def shop(draws_offline):
    blank = "false" if draws_offline else ON_A_DISK
    return script(f"onload = () => document.body.append({blank} ? '' : 'Open daily from nine until five')")


def test_failures_are_found_and_chance_is_not_taken_for_one(site, mirror, offline_tab):
    shops = ["/shop1", "/shop2"]
    site.routes["/"] = page(links(*shops, "/fold", "/clock"))
    for path in shops:
        site.routes[path] = page(
            f"<p>The shop at {path} sells rope, paint, charts and lamps to every passing boat</p>",
            '<script src="/shop.js"></script>',
        )
    site.routes["/shop.js"] = shop(draws_offline=False)
    site.routes["/fold"] = page(
        f"""<p>Tides</p><button onclick="{ON_A_DISK} || this.after('High water at noon')">Table</button>"""
    )
    site.routes["/clock"] = page(
        """<p>Now</p><p id=time></p><p id=luck></p><button onclick="draw()">Again</button><script>
        const draw = () => luck.innerText = `${crypto.getRandomValues(new Uint32Array(3))} ${Math.random()}`;
        draw();
        setInterval(() => time.innerText = `10:${MINUTE} ${Date.now()}`, 50);
        </script>""".replace("MINUTE", f"{ON_A_DISK} ? 16 : 15")  # it moves on just before the copy is tried
    )
    assert problems(mirror.sync()) == {
        ("left-out", "scripts-falls-back"): shops,
        ("left-out", "scripts-control-fails"): ["/fold"],
    }
    assert "Open daily" in offline_tab.open(mirror.folder / "shop2.html").inner_text("body")
    before = mirror.stamps()
    assert (len(mirror.sync()["problems"]), mirror.stamps()) == (2, before)

    site.routes["/shop.js"] = shop(draws_offline=True)
    assert list(problems(mirror.sync()).values()) == [["/fold"]]
    assert all("shop.js" in mirror.text(f"{path[1:]}.html") for path in shops)
    assert offline_tab.open(mirror.folder / "shop2.html").inner_text("body").count("Open daily") == 1


def test_a_link_is_the_same_control_though_its_file_has_another_ending(site, mirror):
    site.routes["/"] = page(
        """<p>Pumps</p><a id=larger href="/about/File:Pump.jpg">Enlarge</a><script>
        larger.addEventListener("click", (event) => (event.preventDefault(), larger.after("A large pump")));
        </script>"""
    )
    site.routes["/about/File:Pump.jpg"] = page("<p>Who took this picture</p>")
    assert problems(mirror.sync()) == {}


def test_a_request_that_no_copy_can_answer_is_no_script_error(site, mirror):
    site.routes["/"] = page("<p>Examples</p>", '<script src="/run.js"></script>')
    site.routes["/run.js"] = script("fetch('/crates', {method: 'POST'}).then((reply) => reply.json())")
    assert problems(mirror.sync()) == {}


def test_a_nameless_control_is_missed_only_if_it_did_something(site, mirror):
    site.routes["/"] = page(links("/placeholder", "/menu"))
    for name, action in ("placeholder", ""), ("menu", "this.after('Charts and lamps')"):
        site.routes[f"/{name}"] = page(
            f"""<p>Harbour</p><button class={name} onclick="{action}"></button>
            <script>if ({ON_A_DISK}) document.querySelector("button").remove()</script>"""
        )
    assert problems(mirror.sync("--browser")) == {("left-out", "scripts-control-fails"): ["/menu"]}


def test_an_element_named_as_a_method_or_property_breaks_no_click(site, mirror, offline_tab):
    site.routes["/"] = page(
        """<h1 id=matches>Matches</h1><a href="/results">Results</a>
        <form onclick="this.after('Kick-off at noon')">Times
        <input type=hidden name=id><input type=hidden name=matches><input type=hidden name=closest></form>
        <script>self.season = 1</script>"""
    )
    site.routes["/results"] = page("<p>Two all</p>")
    assert problems(mirror.sync()) == {}
    tab = offline_tab.open(mirror.folder / "index.html")
    errors = []
    tab.on("pageerror", errors.append)
    tab.evaluate("document.forms[0].click()")
    assert "Kick-off at noon" in tab.inner_text("body")
    tab.click("text=Results")
    tab.wait_for_selector("text=Two all")
    assert errors == []
