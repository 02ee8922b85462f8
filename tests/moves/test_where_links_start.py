"""Relative paths that start from somewhere else than the file that holds them."""

import pytest

from mirror_gui.model.plan import Delete, Move, Obstacle
from tests.support.site_folder import SiteFolder, links

NEWS = {"news/a.html": "A", "img/l.png": "L"}


@pytest.mark.parametrize(
    ("name", "code", "markup"),
    [
        ("head.php", "include '{}';", "<html><head>{}</head><body>"),
        ("layout.php", "INCLUDE '{}';", "<html>{}<?php body(); ?></html>"),
        ("menu.html", "readfile('{}');", "{}"),
        ("menu.html", "echo file_get_contents('{}');", "{}"),
        ("menu.html", "$menu = file_get_contents('{}');", "{}"),
        ("menu.html", "?><script>fetch('{}')</script>", "{}"),
        ("menu.html", "?><script>$('#menu').load('{}')</script>", "{}"),
        ("menu.tpl", "include '{}';", "{}"),
        ("menu.txt", "include '{}';", "{}"),
    ],
)
def test_a_part_s_links_start_from_the_page(tmp_path, name, code, markup):
    files = {"en/index.php": "<?php " + code.format(name), f"en/{name}": markup.format(links("a.html"))}
    web = SiteFolder(tmp_path, files | {"en/a.html": ""})
    assert web.do(Move(f"en/{name}", f"parts/{name}")).summary.endswith("1 link in 1 page, breaks none")
    assert web.plan(Delete("en/a.html")).refusals[0].obstacle is Obstacle.BREAKS_LINKS
    web.do(Move("en/a.html", "en/b.html"))
    assert web.text(f"parts/{name}") == markup.format(links("b.html"))


@pytest.mark.parametrize(
    "head", ['<base href="<?= $top ?>">', """<?php echo '<base href="' . $top . '">';"""]
)
def test_links_under_a_computed_base_are_listed_and_the_base_is_left_alone(tmp_path, head):
    files = {"page.php": "<?php include 'head.php'; ?><body>" + links("news/a.html"), "head.php": head}
    web = SiteFolder(tmp_path, files | NEWS)
    plan = web.apply(web.plan(Move("page.php", "en/page.php"))).plan
    assert ([each.path for each in plan.mentions], web.text("head.php")) == (["page.php"], head)
    assert [each.path for each in web.plan(Move("news", "blog")).mentions] == ["en/page.php"]


@pytest.mark.parametrize("head", ['<html><base href="/">', """<?php echo '<base href="/">';"""])
def test_a_base_in_the_header_holds_for_the_page_and_its_other_parts(tmp_path, head):
    includes = "<?php include '../parts/head.php'; include '../parts/foot.php'; ?>"
    files = {
        "en/page.php": includes + links("news/a.html"),
        "parts/head.php": head,
        "parts/foot.php": "<?php echo '<a href=\"news/a.html\">';",
    }
    web = SiteFolder(tmp_path, files | NEWS)
    assert web.refresh().broken_links == 0
    web.do(Move("news", "blog"), Move("en/page.php", "de/page.php"))
    assert web.text("de/page.php") == includes + links("blog/a.html")
    assert "blog/a.html" in web.text("parts/foot.php")
    web.write({"parts/head.php": "<html>"})
    assert web.refresh().broken_links == 2


@pytest.mark.parametrize("start", ["new Worker('js/w.js')", "navigator.serviceWorker.register('js/w.js')"])
def test_a_worker_s_addresses_start_from_itself(tmp_path, start):
    files = {"index.html": f"<script>{start}</script>", "js/w.js": "fetch('../news/a.html')"}
    web = SiteFolder(tmp_path, files | NEWS)
    web.do(Move("news", "blog"), Move("js", "lib/js"))
    assert web.text("lib/js/w.js") == "fetch('../../blog/a.html')"


def test_paths_after_chdir_start_from_that_folder(tmp_path):
    code = "<?php chdir(__DIR__ . '/../{}'); include './boot.php'; fopen('{}', 'r');"
    files = {"admin/index.php": code.format("lib", "d.txt"), "lib/boot.php": "", "lib/d.txt": ""}
    web = SiteFolder(tmp_path, files | {"admin/d.txt": ""})
    assert web.plan(Delete("lib/boot.php")).refusals[0].obstacle is Obstacle.BREAKS_LINKS
    assert web.do(Move("lib/d.txt", "lib/e.txt"), Move("lib", "core")).mentions == ()
    assert web.text("admin/index.php") == code.format("core", "e.txt")


def test_a_glob_follows_its_folder_and_misses_a_file_that_leaves(tmp_path):
    web = SiteFolder(tmp_path, NEWS | {"index.php": "<?php glob('img/*.png');"})
    assert web.plan(Move("img/l.png", "l.png")).left_to_check == 1
    assert web.do(Move("img", "pics")).left_to_check == 0
    assert web.text("index.php") == "<?php glob('pics/*.png');"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".htaccess", "ErrorDocument 404 /news/a.html\r\n"),
        (".htaccess", "RewriteRule ^a$ news/a.html?x=1 [L]"),
        (".user.ini", 'auto_prepend_file = "news/a.html"'),
    ],
)
def test_what_the_server_s_settings_name_is_not_deleted(tmp_path, name, text):
    plan = SiteFolder(tmp_path, NEWS | {name: text}).plan(Delete("news/a.html"))
    assert [each.path for each in plan.breaks] == [name]


@pytest.mark.parametrize(
    ("page", "other", "listed"),
    [
        (
            "<?php include '../menu.php';",
            {"menu.php": "<?php $menu = ['../news/a.html' => 'A'];"},
            "menu.php",
        ),
        ('<script src="../a.js"></script>', {"a.js": "$.ajax({url: '../news/a.html'})"}, "a.js"),
        ("<?php require getcwd() . '/../news/a.html';", {}, "en/page.php"),
        ("<?php set_include_path('..'); include 'boot.php';", {"boot.php": ""}, "en/page.php"),
        ("<?php header('Refresh: 0; url=../news/');", {}, "en/page.php"),
        ("<?php new PDO('sqlite:../site.db');", {"site.db": ""}, "en/page.php"),
        ("<script>box.style.background = 'url(../img/l.png)'</script>", {}, "en/page.php"),
    ],
)
def test_a_string_that_a_moving_page_strands_is_listed(tmp_path, page, other, listed):
    plan = SiteFolder(tmp_path, NEWS | other | {"en/page.php": page}).plan(Move("en", "old/en"))
    assert [each.path for each in plan.mentions] == [listed]


@pytest.mark.parametrize(
    ("text", "old"),
    [
        ("<?php foreach ($menu as $name) echo \"<a href='$name.html'>\";", "top.html"),
        ('<a href="/<?= $section ?>/">', "news"),
        ("<?php $image_dir = 'img';", "img"),
    ],
)
def test_a_name_that_code_may_put_into_an_address_is_listed(tmp_path, text, old):
    web = SiteFolder(tmp_path, NEWS | {"index.php": text, "top.html": "", "a.php": "<?php $tag = 'img';"})
    assert [each.path for each in web.plan(Move(old, f"old/{old}")).mentions] == ["index.php"]


def test_a_part_that_is_shown_who_knows_where_is_listed(tmp_path):
    web = SiteFolder(tmp_path, NEWS | {"parts/menu.html": links("news/a.html")})
    assert [each.path for each in web.plan(Move("news", "blog")).mentions] == ["parts/menu.html"]


def test_a_string_that_cannot_be_an_address_of_all_its_pages_is_not_listed(tmp_path):
    files = {
        "index.php": "<?php include 'lib/names.php';",
        "login.php": "<?php include 'lib/names.php';",
        "admin/index.php": "<?php include '../lib/names.php';",
        "lib/names.php": "<?php $skipped = ['index.php', 'news/a.html'];",
    }
    assert SiteFolder(tmp_path, NEWS | files).plan(Move("login.php", "user/login.php")).mentions == ()


@pytest.mark.parametrize("name", ["tpl/page.html", "tpl/page.tpl"])
@pytest.mark.parametrize(
    ("step", "is_listed"),
    [
        (Move("news", "blog"), True),
        (Move("show.php", "en/show.php"), True),
        (Delete("news/a.html"), True),
        (Move("tpl", "lib/tpl"), False),
        (Move("img", "pics"), False),
    ],
)
def test_the_links_of_a_template_that_code_fills_in_are_listed(tmp_path, name, step, is_listed):
    code = f"<?php $page = file_get_contents('{name}'); echo str_replace('%URL%', $url, $page);"
    template = f"<html><body>{links('news/a.html', '%URL%')}</body></html>"
    web = SiteFolder(tmp_path, NEWS | {"show.php": code, name: template})
    plan = web.plan(step)
    assert [each.path for each in plan.mentions] == [name] * is_listed
    assert name not in [each.path for each in plan.edited]


@pytest.mark.parametrize(
    "code",
    [
        "basename(__DIR__)",
        "basename(dirname(__FILE__))",
        "$here = __DIR__; $name = basename($here)",
        "basename(getcwd())",
        "basename(dirname($_SERVER['PHP_SELF']))",
    ],
)
def test_code_that_takes_its_folder_s_name_is_listed_when_that_changes(tmp_path, code):
    web = SiteFolder(tmp_path, {"en/index.php": f"<?php\n{code};"})
    assert [each[:2] for each in web.plan(Move("en", "english")).mentions] == [("en/index.php", 2)]
    assert web.plan(Move("en", "old/en")).mentions == ()
