"""The redirects in each server's own language, within its limits. All are permanent and keep the query."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from lxml import etree

from mirror_gui.index.addresses import escaped
from mirror_gui.links.names import fold
from mirror_gui.model.exports import LeftOut, Redirect, Redirects, Server
from mirror_gui.moves.redirects.folders import by_folder

_TITLE = "Redirects for moved files, written by Site Mirror."
_MOST_FOLDER_RULES = 100  # Cloudflare's limit, and few enough to try in turn anywhere
_NGINX_LOCATION_BYTES = 255  # a longer exact location never matches
_NGINX_WORD_BYTES = 4000  # a word of 4 KB makes it refuse the whole configuration
_APACHE_LINE_BYTES = 8000  # a line of 8 KB in .htaccess makes every request fail
_APACHE_RULES = 1000  # it parses .htaccess again for each request
_IIS_BYTES = 200_000  # it reads 250 KB of web.config, which has other settings too
_CLOUDFLARE_RULES = 2000
_CLOUDFLARE_LINE_BYTES = 1000


class RulesFile(NamedTuple):
    data: bytes
    rules: int
    left_out: tuple[LeftOut, ...] = ()
    folders: tuple[str, ...] = ()  # those that have one rule for all that was in them


HOW_TO_INSTALL = {
    Server.NGINX: "Include this file in the site's server block, then reload nginx.",
    Server.APACHE: "Put this first in the site's top .htaccess or VirtualHost. It needs mod_rewrite.",
    Server.IIS: "Merge this into the site's top web.config. It needs the URL Rewrite module.",
    Server.NETLIFY: "Put this file, named _redirects, at the top of the published folder.",
}


def rules_file(server: Server, redirects: Redirects) -> RulesFile:
    writers = {Server.NGINX: _nginx, Server.APACHE: _apache, Server.IIS: _iis, Server.NETLIFY: _netlify}
    return writers[server](redirects)


def _text(server: Server, lines: Iterable[str]) -> bytes:
    return "\n".join([f"# {_TITLE}", f"# {HOW_TO_INSTALL[server]}", *lines, ""]).encode()


def _written(
    rules: Iterable[Redirect], write: Callable[[Redirect], str], fits: Callable[[str], bool], host: str
) -> tuple[dict[Redirect, str], list[LeftOut]]:
    """Writes each rule, but for those whose text the host would choke on."""
    texts = {rule: write(rule) for rule in rules}
    kept = {rule: text for rule, text in texts.items() if fits(text)}
    return kept, [
        LeftOut(rule.old, f"the address is too long for {host}") for rule in texts if rule not in kept
    ]


def _old_paths(rules: Iterable[Redirect]) -> tuple[str, ...]:
    return tuple(rule.old for rule in rules)


def _pattern(path: str) -> str:
    """A regular expression for how a path begins, with nothing that a server would read as syntax."""
    data = path.encode("utf-8", "surrogateescape")
    return "^" + re.sub(rb"[^\w/-]", lambda found: b"\\x%02x" % found[0][0], data).decode().replace(
        "\\x2e", "\\."
    )


def _nginx(redirects: Redirects) -> RulesFile:
    def fits(text: str) -> bool:
        return max(map(len, text.split())) <= _NGINX_WORD_BYTES

    lines, left_out = _written(redirects.rules, _nginx_rule, fits, "nginx")
    return RulesFile(_text(Server.NGINX, lines.values()), len(lines), tuple(left_out))


def _nginx_rule(rule: Redirect) -> str:
    action = f'{{ return 301 "{escaped(rule.new)}$is_args$args"; }}'
    # On Windows and macOS an exact location ignores letter case, and would catch the new name too.
    is_plain = fold(rule.old) != fold(rule.new) and rule.old.isprintable()
    if is_plain and len(rule.old.encode()) <= _NGINX_LOCATION_BYTES:
        quoted = rule.old.replace("\\", "\\\\").replace('"', '\\"')
        return f'location = "{quoted}" {action}'
    # As a location, a pattern would lose to an earlier one of the site's own, such as that for PHP.
    return f'if ($uri ~ "{_pattern(rule.old)}$") {action}'


def _apache(redirects: Redirects) -> RulesFile:
    def fits(text: str) -> bool:
        return max(map(len, text.splitlines())) <= _APACHE_LINE_BYTES

    most = _MOST_FOLDER_RULES if len(redirects.rules) > _APACHE_RULES else 0
    files, folders = by_folder(redirects.rules, redirects.in_use, most)
    for_files, left_out = _written(files, _apache_rule, fits, "Apache")
    for_folders, more = _written(folders, _apache_folder_rule, fits, "Apache")
    rules = [*for_files.values(), *for_folders.values()]
    # Where the module is missing, its commands would make the whole site answer 500.
    lines = ["<IfModule mod_rewrite.c>", "RewriteEngine On", *rules, "</IfModule>"]
    return RulesFile(_text(Server.APACHE, lines), len(rules), (*left_out, *more), _old_paths(for_folders))


def _apache_rule(rule: Redirect) -> str:
    # REQUEST_URI reads the same in .htaccess and in a VirtualHost.
    return f"RewriteCond %{{REQUEST_URI}} {_pattern(rule.old)}$\n{_apache_redirect(rule.new)}"


def _apache_folder_rule(rule: Redirect) -> str:
    # The rest of the path is taken from the request line, where it is still escaped.
    folders = f"(?:/+[^/?\\s]+){{{rule.old.count('/') - 1}}}"
    return (
        f"RewriteCond %{{REQUEST_URI}} {_pattern(rule.old)}\n"
        f"RewriteCond %{{THE_REQUEST}} ^\\S+\\s+(?:https?://[^/]+)?{folders}/+([^?\\s]*)\n"
        + _apache_redirect(rule.new, "%1")
    )


def _apache_redirect(new: str, rest: str = "") -> str:
    target = escaped(new).replace("%", "\\%")  # a bare %2 would be a back-reference
    return f"RewriteRule ^ {target}{rest} [R=301,NE,NS,L]"


def _netlify(redirects: Redirects) -> RulesFile:
    def fits(text: str) -> bool:
        return len(text) <= _CLOUDFLARE_LINE_BYTES

    # These hosts serve a.html at /a, and Cloudflare sends visitors from the one to the other.
    in_use = redirects.in_use | {path.removesuffix(".html") for path in redirects.in_use}
    rules = {old: new for old, new in redirects.rules if old not in in_use}
    for old, new in redirects.rules:
        if (bare := _bare(old)) not in in_use:
            rules.setdefault(bare, _bare(new))
    most = _MOST_FOLDER_RULES if len(rules) > _CLOUDFLARE_RULES else 0
    files, folders = by_folder([*map(Redirect._make, sorted(rules.items()))], in_use, most)
    host = "Cloudflare Pages"
    for_files, left_out = _written(
        files, lambda rule: f"{escaped(rule.old)} {escaped(rule.new)} 301", fits, host
    )
    for_folders, more = _written(
        folders, lambda rule: f"{escaped(rule.old)}* {escaped(rule.new)}:splat 301", fits, host
    )
    surplus = list(for_files)[_CLOUDFLARE_RULES:]
    left_out += (LeftOut(rule.old, f"{host} reads only {_CLOUDFLARE_RULES:,} rules") for rule in surplus)
    lines = [*list(for_files.values())[:_CLOUDFLARE_RULES], *for_folders.values()]
    return RulesFile(_text(Server.NETLIFY, lines), len(lines), (*left_out, *more), _old_paths(for_folders))


def _bare(path: str) -> str:
    return path.removesuffix("index.html") if path.endswith("/index.html") else path.removesuffix(".html")


def _iis(redirects: Redirects) -> RulesFile:
    taken = set(map(fold, redirects.in_use))
    files, left_out = [], []
    for rule in redirects.rules:
        if fold(rule.old) in taken:
            left_out.append(LeftOut(rule.old, "IIS ignores letter case, so the address is still in use"))
        elif not rule.old.isprintable():
            left_out.append(LeftOut(rule.old, "IIS does not allow this name"))
        else:
            taken.add(fold(rule.old))
            files.append(rule)
    folders: list[Redirect] = []
    if len(_web_config(files, folders)) > _IIS_BYTES:
        files, folders = by_folder(files, redirects.in_use, _MOST_FOLDER_RULES)
        room = _IIS_BYTES - len(_web_config(files[:1], folders))
        sizes = (len(etree.tostring(_map_entry(rule), encoding="UTF-8")) + 11 for rule in files)  # indented
        count = sum(total <= room for total in accumulate(sizes))
        left_out += (LeftOut(rule.old, "IIS reads only 250 KB of web.config") for rule in files[count:])
        files = files[:count]
    data = _web_config(files, folders)
    return RulesFile(data, len(files) + len(folders), tuple(left_out), _old_paths(folders))


def _map_entry(rule: Redirect) -> etree._Element:
    return etree.Element("add", key=rule.old, value=escaped(rule.new))


def _web_config(files: Sequence[Redirect], folders: Sequence[Redirect]) -> bytes:
    top = etree.Element("configuration")
    top.append(etree.Comment(f" {_TITLE} {HOW_TO_INSTALL[Server.IIS]} "))
    rewrite = etree.SubElement(etree.SubElement(top, "system.webServer"), "rewrite")
    table = etree.SubElement(etree.SubElement(rewrite, "rewriteMaps"), "rewriteMap", name="MovedFiles")
    table.extend(map(_map_entry, files))
    rules = etree.SubElement(rewrite, "rules")

    def add_rule(name: str, subject: str, pattern: str, target: str) -> None:
        rule = etree.SubElement(rules, "rule", name=name, stopProcessing="true")
        etree.SubElement(rule, "match", url=".*")
        etree.SubElement(etree.SubElement(rule, "conditions"), "add", input=subject, pattern=pattern)
        action = {"type": "Redirect", "url": target, "appendQueryString": "true", "redirectType": "Permanent"}
        etree.SubElement(rule, "action", action)

    add_rule("Moved files", "{MovedFiles:{URL}}", "(.+)", "{C:1}")
    for number, (old, new) in enumerate(folders, 1):
        literal = re.sub(r"[\\^$.|?*+()\[\]{}]", r"\\\g<0>", old)
        add_rule(f"Moved folder {number}", "{URL}", f"^{literal}(.*)", escaped(new) + "{C:1}")
    return etree.tostring(top, encoding="UTF-8", xml_declaration=True, pretty_print=True)
