"""The manual beside the product: its commands parse, every option is in it, and its links lead somewhere."""

import argparse
import ast
import re
import shlex
from pathlib import Path

import pytest

from mirror_gui.cli.main import build_parser

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.glob("*.md"))]
FENCED = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
OPTION = re.compile(r"(?<![\w-])--[a-z][a-z-]*[a-z](?![\w-])")
NUMBERS = {"N", "NUMBER", "VERSION", "OLDER", "NEWER", "HOURS", "MINUTES"}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def commands_of(parser, name=""):
    """Each command's whole name, with its parser."""
    groups = [each for each in parser._actions if isinstance(each, argparse._SubParsersAction)]
    if not groups:
        return {name: parser}
    found = {}
    for word, below in groups[0].choices.items():
        found |= commands_of(below, f"{name} {word}".strip())
    return found


PARSER = build_parser()
COMMANDS = commands_of(PARSER)


def text_of(page):
    return page.read_text(encoding="utf-8")


def spans(text):
    return [" ".join(each.split()) for each in re.findall(r"`([^`]+)`", FENCED.sub("", text))]


def command_in(line):
    return next((name for name in COMMANDS if f"{line} ".startswith(f"{name} ")), None)


def parse(line):
    """Takes every [optional part], and fills in the placeholders that cannot be any word."""
    values = dict.fromkeys(NUMBERS, "1") | {"KIND": "broken"}
    values["FORMAT"] = "nginx" if line.startswith("redirects") else "csv"
    words = shlex.split(re.sub(r"[][]|\.\.\.| >.*", "", line), comments=True)
    PARSER.parse_args([values.get(word, word) for word in words])


def anchors(page):
    headings = re.findall(r"^#+ (.+)", FENCED.sub("", text_of(page)), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def links(page):
    return re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`]*`", "", FENCED.sub("", text_of(page)))
    )


@each_page
def test_whole_commands_parse(page):
    text = text_of(page)
    for line in [*spans(text), *"\n".join(FENCED.findall(text)).splitlines()]:
        if (found := re.search(r"(?:mirror-cli|run\.py cli) ([a-z].*)", line)) and found[1] not in COMMANDS:
            parse(found[1])


@each_page
def test_options_that_are_mentioned_belong_to_their_command(page):
    for span in spans(text_of(page)):
        if name := command_in(span):
            assert set(OPTION.findall(span)) <= set(COMMANDS[name]._option_string_actions), span


def test_the_reference_has_every_command_and_option_and_no_other():
    text = text_of(DOCS / "command-line.md").partition("## Exit statuses")[0]
    cells = [span for cell in re.findall(r"^\| (.+?) \|", text, re.MULTILINE) for span in spans(cell)]
    usages = [span for span in cells if command_in(span)]
    for usage in usages:
        parse(usage)
    assert set(map(command_in, usages)) == set(COMMANDS)

    real = {option for parser in COMMANDS.values() for option in parser._option_string_actions} - {"-h"}
    switches = [
        action.option_strings[1]
        for parser in COMMANDS.values()
        for action in parser._actions
        if isinstance(action, argparse.BooleanOptionalAction)
    ]
    assert {*OPTION.findall(text), *switches} - {"--version", "--tray", "--demo"} == real


def test_the_commands_that_messages_suggest_parse():
    for file in (ROOT / "mirror_gui").rglob("*.py"):
        if "mirror-cli " in (source := text_of(file)):
            for node in ast.walk(ast.parse(source)):
                if isinstance(node, ast.Constant) and isinstance(node.value, str):
                    for line in re.findall(r"(?:: |“)mirror-cli ([^”]+)", node.value):
                        parse(line)


@each_page
def test_links_and_pictures_lead_somewhere(page):
    for path, anchor in links(page):
        target = page.parent / path if path else page
        assert target.is_file(), path
        assert not anchor or anchors(target).count(anchor) == 1, f"{path}#{anchor}"
        assert page.parent != DOCS or ".." not in path, "the app carries only docs/"


def test_every_page_is_listed_and_every_picture_shown():
    pages = {each.name for each in DOCS.glob("*.md")}
    assert pages <= {Path(path).name for path, _ in links(ROOT / "README.md")}
    assert pages - {"guide.md"} <= {path for path, _ in links(DOCS / "guide.md")}  # where F1 starts
    shown = {Path(path).name for page in PAGES for path, _ in links(page)}
    assert {each.name for each in (DOCS / "pictures").iterdir()} <= shown
