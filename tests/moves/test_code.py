"""Moves in web roots whose PHP and scripts name files."""

import subprocess

import pytest

from mirror_gui.model.plan import Delete, Move, Obstacle, Publish, Repair
from tests.support.programs import program
from tests.support.site_folder import SiteFolder, links, write_files

ADDRESS = "https://site.test/"


def printed(web, path):
    """What PHP prints for a page, errors included."""
    page = web.root / path
    script = f"$_SERVER['DOCUMENT_ROOT'] = '{web.root.as_posix()}'; require '{page.name}';"
    words = [program("php"), "-n", "-d", "display_errors=1", "-r", script]
    return subprocess.run(words, cwd=page.parent, capture_output=True, text=True).stdout


def listed(plan):
    return sorted({each.path for each in plan.mentions})


def test_every_way_to_include_follows_either_end(tmp_path):
    ways = [
        "include '../parts/top.php';",
        "require(__DIR__ . '/../parts/top.php');",
        'include dirname(__FILE__)."/../parts/top.php";',
        "include dirname(__DIR__) . '/parts/top.php';",
        "include dirname(__FILE__, 2) . '/parts/top.php';",
        "include $_SERVER['DOCUMENT_ROOT'] . '/parts/top.php';",
        "include \"{$_SERVER['DOCUMENT_ROOT']}/parts/top.php\";",
        "include realpath(__DIR__ . '/../parts') . '/top.php';",
        "$here = __DIR__ . '/../parts'; include \"$here/top.php\";",
        "include BASE . '/parts/top.php';",
        "include PARTS . 'top.php';",
        "foreach (['top'] as $name) include __DIR__ . \"/../parts/$name.php\";",
        "readfile('../parts/top.php');",
    ]
    files = {
        "shop/cart.php": "<?php require '../setup/names.php';\n" + "\n".join(ways),
        "setup/names.php": "<?php define('BASE', dirname(__DIR__)); const PARTS = BASE . '/parts/';",
        "parts/top.php": "T",
    }
    web = SiteFolder(tmp_path / "web", files)
    before, page = web.picture(), "shop/cart.php"
    steps = [Move("parts", "lib/my parts"), Move("shop", "en/store"), Move("setup", "lib/site/setup")]
    for step in steps:
        plan = web.do(step)
        page = plan.renames.get(page, page)
        assert (printed(web, page), plan.mentions) == ("T" * len(ways), ())
        assert plan.summary.endswith("breaks none")
    assert all(web.undo().is_done for _ in steps)
    assert web.picture() == before


def test_a_relative_include_serves_pages_at_every_depth(tmp_path):
    files = {
        "index.php": "<?php include 'lib/boot.php';",
        "a/b/page.php": "<?php include '../../lib/boot.php';",
        "lib/boot.php": "<?php include 'db.php';",
        "lib/db.php": "DB",
    }
    web = SiteFolder(tmp_path, files)
    web.do(Move("lib/db.php", "data/db.php"))
    assert web.text("lib/boot.php") == "<?php include __DIR__ . '/../data/db.php';"
    assert (printed(web, "index.php"), printed(web, "a/b/page.php")) == ("DB", "DB")


def test_a_path_above_the_site_or_to_a_file_not_yet_made_keeps_its_place(tmp_path):
    code = "<?php require __DIR__ . '/../../secret.php'; fopen(__DIR__ . '/../logs/today.txt', 'a');"
    web = SiteFolder(tmp_path, {"app/run.php": code})
    web.do(Move("app", "v2/app"))
    assert web.text("v2/app/run.php") == code.replace("'/..", "'/../..")


def test_the_document_root_lies_above_a_site_that_is_served_in_a_folder(tmp_path):
    code = "<?php include $_SERVER['DOCUMENT_ROOT'] . '/club/inc/a.php';"
    web = SiteFolder(tmp_path, {"i.php": code, "inc/a.php": ""}, "https://site.test/club/")
    web.do(Move("inc", "lib"))
    assert web.text("i.php") == code.replace("/inc/", "/lib/")


@pytest.mark.parametrize(
    "code",
    [
        """<?php echo '<li><a href="blog/one.html#top">One</a>';""",
        """<?php echo "<a class=\\"$c\\" href=\\"blog/one.html?id=$id\\">" . $title . "</a>";""",
        "<?php print <<<END\n<p>é</p>\n<img alt='$x' src='blog/one.html'>\nEND;\n",
        """<?php function menu() { ?><a href="blog/one.html">One</a><?php }""",
        """<?php printf('<a href="blog/one.html">%s</a>', $title);""",
        """<?php header("Location: blog/one.html");""",
        """<?php $menu = ['One' => '/blog/one.html'];""",
        """<?php mail($to, 'News', 'https://site.test/blog/one.html');""",
    ],
)
def test_what_an_included_file_prints_starts_from_its_page(tmp_path, code):
    files = {"index.php": "<?php include 'inc/menu.php';", "inc/menu.php": code, "blog/one.html": ""}
    web = SiteFolder(tmp_path, files, ADDRESS)
    assert web.do(Move("blog", "journal")).mentions == ()
    assert web.text("inc/menu.php") == code.replace("blog/", "journal/")
    assert web.do(Move("inc", "deep/inc")).mentions == ()
    assert web.text("deep/inc/menu.php") == code.replace("blog/", "journal/")


@pytest.mark.parametrize(
    "code",
    [
        "import {a} from '../lib/a.js';",
        'export * from "../lib/a.js";',
        "const later = () => import(`../lib/a.js`);",
        "new Worker(new URL('../lib/a.js', import.meta.url));",
        "fetch('lib/a.js?v=' + version);",
        "picture.src = 'lib/a.js';",
        "const menu = [{href: '/lib/a.js'}];",
        """list.innerHTML = '<a href="lib/a.js">' + name + '</a>';""",
    ],
)
def test_a_script_follows(tmp_path, code):
    files = {
        "index.html": '<script type="module" src="js/app.js"></script>',
        "js/app.js": code,
        "lib/a.js": "",
    }
    web = SiteFolder(tmp_path, files)
    assert web.do(Move("lib", "vendor")).mentions == ()
    assert web.text("js/app.js") == code.replace("lib/", "vendor/")


def test_an_import_stays_a_path_and_a_package_is_left_alone(tmp_path):
    page = """<script type=importmap>{"imports": {"a": "./lib/a.js"}}</script>
<script type=module>import "./lib/a.js"; import "react";</script><b onclick="location='lib/a.js'">"""
    web = SiteFolder(tmp_path, {"i.html": page, "js/app.js": "import '../lib/a.js'", "lib/a.js": ""})
    web.do(Move("lib", "js/lib"))
    assert web.text("js/app.js") == "import './lib/a.js'"
    assert web.text("i.html") == page.replace("lib/", "js/lib/")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.php", "<?php include $folder . '/one.php';"),
        ("a.php", "<?php include $anything;"),
        ("a.php", "<?php $d = 'x'; if ($new) { $d = 'y'; } include \"$d/one.php\";"),
        ("a.php", '<a href="blog/<?= $slug ?>.php">'),
        ("a.php", "<?php echo theme_url('/blog/one.php');"),
        ("a.js", "go('/blog/' + slug)"),
        ("a.js", "if (path.endsWith('/blog/one.php')) mark()"),
        ("a.json", '{"to": "\\/blog\\/one.php"}'),
        ("a.html", '<a href="view.php?file=blog%2Fone.php">'),
        (".htaccess", "RewriteRule ^(shop|blog)$ - [F]"),
        ("a.pdf", "%PDF-1.4 trailer<</Encrypt 3 0 R>>"),
    ],
)
def test_what_is_not_certain_is_left_alone_and_counted(tmp_path, name, text):
    web = SiteFolder(tmp_path, {name: text, "blog/one.php": "", "view.php": ""})
    plan = web.apply(web.plan(Move("blog", "journal"))).plan
    assert web.text(name) == text
    assert [*listed(plan), *plan.unread] == [name]
    assert plan.summary == "Moves 1 file, leaves 1 to check by hand"


def test_every_place_is_counted_and_its_pages_are_named_but_comments_are_not(tmp_path):
    lines = "<?php // was blog/one.html\n" + "show('blog/one.html');\n" * 45
    files = {"index.php": "<?php include 'list.php';", "list.php": lines, "blog/one.html": ""}
    plan = SiteFolder(tmp_path, files).plan(Move("blog", "journal"))
    assert (plan.left_to_check, plan.pages_to_try) == (45, ("index.php",))


def test_an_included_page_that_readers_are_sent_to_is_a_page_to_try(tmp_path):
    files = {
        "index.php": "<?php if ($inline) include 'wiki.php'; else header('Location: wiki.php');",
        "wiki.php": "<?php include 'lib/load.php';",
        "lib/load.php": "<?php include $class;",
    }
    assert SiteFolder(tmp_path, files).plan(Move("lib", "core")).pages_to_try == ("index.php", "wiki.php")


@pytest.mark.parametrize(
    ("other", "value"), [("", "lib/core"), ("readfile(TOP . 'img/' . CORE . '/a.txt');", "core")]
)
def test_a_constant_that_spells_a_folder_follows_it_if_all_its_paths_agree(tmp_path, other, value):
    names = "<?php define('TOP', __DIR__ . '/'); const CORE = '%s';"
    page = f"<?php require 'names.php'; require TOP . CORE . '/boot.php'; {other}"
    web = SiteFolder(
        tmp_path, {"names.php": names % "core", "i.php": page, "core/boot.php": "", "img/core/a.txt": ""}
    )
    plan = web.apply(web.plan(Move("core", "lib/core"))).plan
    assert (web.text("names.php"), web.text("i.php")) == (names % value, page)
    assert listed(plan) == ["i.php" if other else "names.php"]


def test_full_links_follow_when_no_address_was_given(tmp_path):
    page = links("http://club.test/a/x.html", "https://www.club.test/a/y.html", "http://far.test/a/x.html")
    web = SiteFolder(tmp_path, {"i.html": page, "a/x.html": "", "a/y.html": ""})
    web.do(Move("a", "b"))
    assert web.text("i.html") == page.replace("club.test/a", "club.test/b")


def test_link_words_that_spell_the_address_follow_it(tmp_path):
    page = """<a href="/blog/one.html">site.test/blog/one.html</a> """
    page += '<a href="blog/one.html"><code>blog/one.html</code></a>'
    web = SiteFolder(tmp_path, {"i.html": page, "blog/one.html": ""}, ADDRESS)
    assert web.do(Move("blog", "journal")).mentions == ()
    assert web.text("i.html") == page.replace("blog/", "journal/")


def test_a_part_whose_pages_are_unknown_is_not_rewritten_by_guess(tmp_path):
    part = '<?php title() ?><a href="about.html">About</a>'
    web = SiteFolder(tmp_path, {"theme/head.php": part, "about.html": ""})
    plan = web.apply(web.plan(Move("theme/head.php", "themes/old/head.php"))).plan
    assert (web.text("themes/old/head.php"), listed(plan)) == (part, ["theme/head.php"])


@pytest.mark.parametrize(
    "files",
    [
        {"i.php": "<?php if ($x) { include_once 'd/it.php'; }"},
        {"i.php": "<?php include $base . '/it.php';"},
        {"i.php": "<?php define('WWW', '/var/www/'); include WWW . 'd/it.php';"},
        {"i.html": links("d/it")},
        {"i.html": links("d/it.php/2024/")},
        {"i.html": "<script>send('d/it.php')</script>"},
        {"i.html": '<!-- #BeginLibraryItem "/d/it.php" -->'},
    ],
)
def test_what_is_used_is_not_deleted(tmp_path, files):
    plan = SiteFolder(tmp_path, files | {"d/it.php": ""}).plan(Delete("d/it.php"))
    assert [each.obstacle for each in plan.refusals] == [Obstacle.BREAKS_LINKS]


def test_links_without_an_ending_and_dreamweaver_marks_follow(tmp_path):
    page = '<!-- InstanceBegin template="/Templates/m.dwt" -->' + links("help/faq", "help/ask.php/3")
    web = SiteFolder(
        tmp_path, {"i.html": page, "Templates/m.dwt": "", "help/faq.html": "", "help/ask.php": ""}
    )
    web.do(Move("help/faq.html", "faq.html"), Move("help/ask.php", "ask.php"), Move("Templates", "T"))
    assert web.text("i.html") == page.replace("help/", "").replace("Templates", "T")


def test_a_repair_mends_includes_and_what_they_print(tmp_path):
    files = {
        "index.php": "<?php include 'site/menu.php';",
        "site/menu.php": links("site/a.html"),
        "site/a.html": "",
    }
    web = SiteFolder(tmp_path, files)
    web.refresh()
    (tmp_path / "site").rename(tmp_path / "main")
    web.do(Repair("site", "main"))
    assert (web.text("index.php"), web.text("main/menu.php")) == (
        "<?php include 'main/menu.php';",
        links("main/a.html"),
    )


def test_a_page_whose_include_is_missing_is_not_published(tmp_path):
    web = SiteFolder(tmp_path / "live", {"index.php": "old"})
    write_files(tmp_path / "test", {"index.php": "<?php require __DIR__ . '/inc/new.php';"})
    assert web.plan(Publish(str(tmp_path / "test"))).breaks == (("index.php", 0, "inc/new.php"),)


@pytest.mark.parametrize(
    "code",
    [
        b"<?php include",
        b"<?php include '';",
        b"<?php define();",
        b"<?php echo '<a href=\"\xe4/x.html';",
        b"<script>import(`</script>",
    ],
)
def test_unfinished_code_is_read_without_harm(tmp_path, code):
    web = SiteFolder(tmp_path, {"a/p.php": code, "x.html": ""})
    web.do(Move("a", "b/c"))
    assert (tmp_path / "b/c/p.php").read_bytes() == code
