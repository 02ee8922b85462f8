"""The options that are a site's settings."""

import argparse
import getpass
import os
import sys
from dataclasses import fields, replace
from typing import Any

from mirror_gui.cli.command import byte_size, number
from mirror_gui.errors import UsageError
from mirror_gui.model.cookies import SignIn
from mirror_gui.model.reasons import VIEWS
from mirror_gui.model.site import MOST_CONNECTIONS, CopyRules

PASSWORD_VARIABLE = "MIRROR_GUI_PASSWORD"
_SITE_FIELDS = (
    "name",
    "connections",
    "interval_minutes",
    "browser",
    "click_signed_in",
    "reader_pages",
    "mark_online_links",
    "history_bytes",
)
_LISTS = {
    "include": "include",
    "exclude": "exclude",
    "ignore-parameter": "ignored_parameters",
    "views": "views",
}
_LIMITS = {"max-depth": "max_depth", "max-file-size": "max_file_bytes"}


def add_setting_options(parser: argparse.ArgumentParser) -> None:
    switch = argparse.BooleanOptionalAction
    add = parser.add_argument_group("what to copy", "These are remembered for later syncs.").add_argument
    add("--include", action="append", metavar="PATTERN", help="copy only pages that match; * is anything")
    add("--exclude", action="append", metavar="PATTERN", help="leave out addresses that match")
    add("--ignore-parameter", action="append", metavar="NAME", help="a query parameter that changes nothing")
    add("--max-depth", type=number(int, 0), metavar="CLICKS", help="how far to follow links")
    add("--max-file-size", dest="max_file_bytes", type=byte_size, metavar="SIZE", help="such as 50MB")
    add("--this-host-only", action=switch, help="contact no other host")
    add("--ignore-robots", action=switch, help="for the site's owner: disregard robots.txt and nofollow")
    add("--feeds", action=switch, help="also copy feeds, wp-json and the like")
    kinds = [kind.value for kind in VIEWS]
    add("--views", action="append", choices=kinds, metavar="KIND", help=f"also copy: {', '.join(kinds)}")
    add("--browser", action=switch, help="open every page with a script in the browser, not one of each kind")
    add(
        "--click-signed-in", action=switch, help="let the browser open menus and tabs on a signed-in site too"
    )
    add = parser.add_argument_group("other settings").add_argument
    add("--name", help="what to call the site")
    add("--connections", type=number(int, 1, MOST_CONNECTIONS), metavar="N", help="to each host (default 6)")
    add(
        "--every",
        dest="interval_minutes",
        type=number(int, 0),
        metavar="MINUTES",
        help="in the tray; 0: never",
    )
    add("--reader-pages", action=switch, help="add a page with search and what is new to the copy")
    add("--mark-online-links", action=switch, help="mark links, forms and videos that need the internet")
    add("--history-size", dest="history_bytes", type=byte_size, metavar="SIZE", help="for old versions")
    add("--user", metavar="NAME", help=f"HTTP sign-in; the password is asked for, or is ${PASSWORD_VARIABLE}")
    add("--no-keyring", action="store_true", help="keep the password in a private file, as cron needs")


def add_removal_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("taking rules away").add_argument
    for option in _LISTS:
        add(f"--no-{option}", action="append", default=[], metavar="TEXT", help=f"take back one --{option}")
    for option in _LIMITS:
        add(f"--no-{option}", action="store_true", help="lift this limit")
    add("--reset-rules", action="store_true", help="start from the usual rules of what to copy")


def rules_left(arguments: argparse.Namespace, rules: CopyRules) -> CopyRules:
    """The rules without those that the options take away."""
    given = {name.replace("_", "-"): value for name, value in vars(arguments).items()}
    changes: dict[str, Any] = {name: None for option, name in _LIMITS.items() if given[f"no-{option}"]}
    for option, name in _LISTS.items():
        known, unwanted = getattr(rules, name), given[f"no-{option}"]
        if unknown := [each for each in unwanted if each not in known]:
            advice = f"It has: {', '.join(known) or 'none'}."
            raise UsageError(f"The site has no --{option} “{unknown[0]}”.", advice)
        changes[name] = tuple(each for each in known if each not in unwanted)
    if arguments.reset_rules:
        return CopyRules(removed_for_good=rules.removed_for_good, removed_ids=rules.removed_ids)
    return replace(rules, **changes)


def settings_from(arguments: argparse.Namespace, rules: CopyRules) -> dict[str, Any]:
    """The fields of Site that the options change."""
    given = {name: value for name, value in vars(arguments).items() if value is not None}
    changes = {each.name: given[each.name] for each in fields(CopyRules) if each.name in given}
    for name in changes.keys() & {"include", "exclude", "views"}:
        changes[name] = tuple(dict.fromkeys([*getattr(rules, name), *filter(None, changes[name])]))
    if "views" in changes:
        changes["views"] = tuple(sorted(changes["views"]))
    if "ignore_parameter" in given:
        changes["ignored_parameters"] = tuple(
            dict.fromkeys([*rules.ignored_parameters, *given["ignore_parameter"]])
        )
    if "ignore_robots" in given:
        changes["obey_robots"] = not given["ignore_robots"]
    if "feeds" in given:
        changes["skip_machine_addresses"] = not given["feeds"]
    return {name: given[name] for name in _SITE_FIELDS if name in given} | {
        "rules": replace(rules, **changes)
    }


def sign_in_from(arguments: argparse.Namespace) -> SignIn | None:
    if not arguments.user:
        return None
    return SignIn(arguments.user, password_for(arguments.user), not arguments.no_keyring)


def password_for(whom: str) -> str:
    """Takes a password from the environment or the terminal. Other users could see an argument."""
    if PASSWORD_VARIABLE in os.environ:
        return os.environ[PASSWORD_VARIABLE]
    if sys.stdin and sys.stdin.isatty():
        return getpass.getpass(f"Password for {whom}: ")
    raise UsageError("There is no terminal to ask for the password.", f"Put it in {PASSWORD_VARIABLE}.")
