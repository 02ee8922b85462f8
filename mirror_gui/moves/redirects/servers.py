"""The redirects in each server's own language. All are permanent and keep the query."""

import re
from collections.abc import Callable
from typing import NamedTuple

from lxml import etree

from mirror_gui.index.addresses import escaped
from mirror_gui.links.names import fold
from mirror_gui.model.exports import LeftOut, Redirect, Redirects, Server

_TITLE = "Redirects for moved files, written by Site Mirror."


class RulesFile(NamedTuple):
    data: bytes
    rules: int
    left_out: tuple[LeftOut, ...] = ()


HOW_TO_INSTALL = {
    Server.NGINX: "Include this file in the site's server block, then reload nginx.",
    Server.APACHE: "Put these lines first in the site's top .htaccess, or in its VirtualHost.",
    Server.IIS: "Merge this into the site's top web.config. It needs the URL Rewrite module.",
    Server.NETLIFY: "Put this file, named _redirects, at the top of the published folder.",
}


def rules_file(server: Server, redirects: Redirects) -> RulesFile:
    if server is Server.IIS:
        return _iis(redirects)
    lines = [f"# {_TITLE}", f"# {HOW_TO_INSTALL[server]}"]
    if server is Server.APACHE:
        lines.append("RewriteEngine On")
    lines += map(_RULE_WRITERS[server], redirects.rules)
    return RulesFile("\n".join([*lines, ""]).encode(), len(redirects.rules))


def _pattern(path: str) -> str:
    """A regular expression for exactly this path, with nothing that a server would read as syntax."""
    data = path.encode("utf-8", "surrogateescape")
    return (
        "^"
        + re.sub(rb"[^\w/-]", lambda found: b"\\x%02x" % found[0][0], data).decode().replace("\\x2e", "\\.")
        + "$"
    )


def _nginx(rule: Redirect) -> str:
    # On Windows and macOS an exact location ignores letter case, and would catch the new name too.
    if fold(rule.old) == fold(rule.new) or not rule.old.isprintable():
        location = f'~ "(?-i){_pattern(rule.old)}"'
    else:
        location = '= "' + rule.old.replace("\\", "\\\\").replace('"', '\\"') + '"'
    return f'location {location} {{ return 301 "{escaped(rule.new)}$is_args$args"; }}'


def _apache(rule: Redirect) -> str:
    # REQUEST_URI reads the same in .htaccess and in a VirtualHost. A bare %2 would be a back-reference.
    target = escaped(rule.new).replace("%", "\\%")
    return f"RewriteCond %{{REQUEST_URI}} {_pattern(rule.old)}\nRewriteRule ^ {target} [R=301,NE,NS,L]"


def _netlify(rule: Redirect) -> str:
    return f"{escaped(rule.old)} {escaped(rule.new)} 301"


_RULE_WRITERS: dict[Server, Callable[[Redirect], str]] = {
    Server.NGINX: _nginx,
    Server.APACHE: _apache,
    Server.NETLIFY: _netlify,
}


def _iis(redirects: Redirects) -> RulesFile:
    top = etree.Element("configuration")
    top.append(etree.Comment(f" {_TITLE} {HOW_TO_INSTALL[Server.IIS]} "))
    rewrite = etree.SubElement(etree.SubElement(top, "system.webServer"), "rewrite")
    table = etree.SubElement(etree.SubElement(rewrite, "rewriteMaps"), "rewriteMap", name="MovedFiles")
    taken = set(map(fold, redirects.in_use))
    left_out = []
    for old, new in redirects.rules:
        if fold(old) in taken:
            left_out.append(LeftOut(old, "IIS ignores letter case, so the address is still in use"))
        elif not old.isprintable():
            left_out.append(LeftOut(old, "IIS does not allow this name"))
        else:
            taken.add(fold(old))
            etree.SubElement(table, "add", key=old, value=escaped(new))
    rule = etree.SubElement(
        etree.SubElement(rewrite, "rules"), "rule", name="Moved files", stopProcessing="true"
    )
    etree.SubElement(rule, "match", url=".*")
    etree.SubElement(etree.SubElement(rule, "conditions"), "add", input="{MovedFiles:{URL}}", pattern="(.+)")
    action = {"type": "Redirect", "url": "{C:1}", "appendQueryString": "true", "redirectType": "Permanent"}
    etree.SubElement(rule, "action", action)
    data = etree.tostring(top, encoding="UTF-8", xml_declaration=True, pretty_print=True)
    return RulesFile(data, len(table), tuple(left_out))
