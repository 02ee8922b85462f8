"""Quick checks of a real WordPress with 2,000 posts, from Debian's packages."""

import getpass
import shutil
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.measure import Run, Table, mirror_cli, require, timed
from benchmarks.server import listens
from benchmarks.sites import cached

POSTS = 2000
CONNECTIONS = 8
PACKAGES = ("wordpress", "wordpress-theme-twentytwentyone", "libjs-cropper", "libjs-underscore", "php-getid3")
PROGRAMS = ["nginx", "wget2", "php", "php-fpm8.2", "mariadbd"]

_FPM = """[global]
error_log = {work}/fpm.log
[www]
user = {user}
listen = {work}/fpm.sock
pm = static
pm.max_children = 4
"""
# wget2 leaves the port out of its Host header, which WordPress would answer with a redirect.
_NGINX = """daemon off; user {user}; pid {work}/nginx.pid; events {{}}
http {{ include /etc/nginx/mime.types; access_log {work}/requests.log;
  server {{ listen 127.0.0.1:{port}; root {site}; index index.php;
    location / {{ try_files $uri $uri/ /index.php?$args; }}
    location ~ \\.php$ {{ include /etc/nginx/fastcgi.conf; fastcgi_param HTTP_HOST 127.0.0.1:{port};
      fastcgi_pass unix:{work}/fpm.sock; }} }} }}
"""
_CONFIG = """<?php
define('DB_NAME', 'blog'); define('DB_USER', 'root'); define('DB_PASSWORD', '');
define('DB_HOST', 'localhost:{work}/db.sock');
define('WP_HOME', 'http://127.0.0.1:{port}'); define('WP_SITEURL', WP_HOME);
define('WP_HTTP_BLOCK_EXTERNAL', true); define('DISABLE_WP_CRON', true);
$table_prefix = 'wp_';
require_once ABSPATH . 'wp-settings.php';
"""
_INSTALL = """
require ABSPATH . 'wp-admin/includes/upgrade.php';
function wp_new_blog_notification() {}
wp_install('Acme', 'admin', 'admin@acme.invalid', true, '', 'only-for-a-benchmark');
switch_theme('twentytwentyone');
update_option('permalink_structure', '/%year%/%postname%/');
update_option('show_avatars', 0);
update_option('sidebars_widgets', []);
"""
_FILL = f"""
wp_defer_term_counting(true);
$topics = array_map(fn($n) => wp_insert_term("Topic $n", 'category')['term_id'], range(1, 20));
for ($n = 0; $n < {POSTS}; $n++) wp_insert_post([
  'post_title' => "Story $n", 'post_content' => str_repeat("<p>Words of story $n.</p>", 20),
  'post_status' => 'publish', 'post_author' => 1, 'post_category' => [$topics[$n % 20]],
  'post_date' => date('Y-m-d H:i:s', 1600000000 + 40000 * $n)]);
wp_defer_term_counting(false);
flush_rewrite_rules();
"""


def wordpress(table: Table, work: Path, rounds: int) -> None:
    log = work / "requests.log"

    def note(name: str, measure: Callable[[], Run]) -> Run:
        log.write_text("")
        run = measure()
        table.add(f"WordPress, {name}", run.seconds)
        table.add(f"WordPress, {name}, requests", log.read_text().count("\n"))
        return run

    def quick(name: str, words: str) -> None:
        run = note(name, lambda: mirror_cli(work / "home", "sync", work / "copy", "--quick"))
        texts = [(work / "copy" / each["path"]).read_text() for each in run.json["changes"]]
        require(any(words in text for text in texts) if words else not texts, f"{name}: {run.json['counts']}")

    with _served(work) as (url, php):
        options = ["--mirror", "--page-requisites", "--quiet", f"--max-threads={CONNECTIONS}"]
        for name in ("wget2", "wget2 again"):
            note(name, lambda: timed(["wget2", *options, "-P", work / "wget2", url], statuses=(0, 6, 8)))
            require(log.read_text().count("\n") > POSTS, f"{name} did not go through the site")
        words = ["sync", url, work / "copy", "--connections", CONNECTIONS, "--this-host-only"]
        require(
            note("first copy", lambda: mirror_cli(work / "home", *words)).json["pages"] > POSTS, "too few"
        )
        for number in range(rounds):
            quick("idle hour", "")
            php(f"wp_update_post(['ID' => {500 + number}, 'post_content' => 'Edited {number}']);")
            quick("one edit", f"Edited {number}")
            php(f"wp_insert_post(['post_title' => 'New {number}', 'post_status' => 'publish']);")
            quick("one new post", f"New {number}")
    table.ratio("WordPress, idle hour, requests", "WordPress, wget2 again, requests", 1 / 100, "requests")
    for name in ("wget2 again", "first copy", "idle hour", "one edit", "one new post"):
        table.show(f"WordPress, {name}", "s")
        table.show(f"WordPress, {name}, requests", "requests")


def web_root() -> Path:
    return cached("wordpress", PACKAGES, "usr/share/wordpress")


@contextmanager
def _served(work: Path) -> Iterator[tuple[str, Callable[[str], None]]]:
    """Yields the site's address, and a function that runs PHP within WordPress."""
    site = shutil.copytree(web_root(), work / "site")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    values = {"work": work, "user": getpass.getuser(), "port": port, "site": site}
    (site / "wp-config.php").unlink(missing_ok=True)
    for file, text in (
        (work / "fpm.conf", _FPM),
        (work / "nginx.conf", _NGINX),
        (site / "wp-config.php", _CONFIG),
    ):
        file.write_text(text.format(**values))

    def php(code: str, before: str = "") -> None:
        start = f"error_reporting(E_ERROR); $_SERVER['HTTP_HOST'] = '127.0.0.1'; {before}"
        subprocess.run(["php", "-r", f"{start} require '{site}/wp-load.php'; {code}"], check=True)

    database = ["--no-defaults", f"--user={values['user']}", f"--datadir={work}/db"]
    subprocess.run(["mariadb-install-db", *database], check=True, capture_output=True)
    (work / "db/blog").mkdir()
    commands = (
        [
            "mariadbd",
            *database,
            f"--socket={work}/db.sock",
            "--skip-networking",
            "--skip-grant-tables",
            "--innodb-flush-log-at-trx-commit=0",
        ],
        ["php-fpm8.2", "-F", "-R", "-y", f"{work}/fpm.conf"],
        ["nginx", "-c", f"{work}/nginx.conf", "-e", f"{work}/nginx.log"],
    )
    with ExitStack() as servers:
        for name, *words in commands:
            program = shutil.which(name) or f"/usr/sbin/{name}"
            server = servers.enter_context(subprocess.Popen([program, *words], stderr=subprocess.DEVNULL))
            servers.callback(server.terminate)
        until = time.monotonic() + 60
        while not ((work / "db.sock").exists() and listens(port)):
            require(time.monotonic() < until, "the servers did not start")
            time.sleep(0.2)
        php(_INSTALL, before="define('WP_INSTALLING', true);")
        php(_FILL)
        yield f"http://127.0.0.1:{port}/", php
