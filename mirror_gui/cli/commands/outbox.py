"""outbox and mail-settings: the notices that wait, and how they leave."""

from argparse import Namespace
from dataclasses import asdict, fields, replace
from pathlib import Path

from mirror_gui.app.app import App
from mirror_gui.app.notices import (
    Letter,
    chosen_notices,
    discard_notices,
    mail_settings,
    mark_sent,
    outbox,
    reword_notice,
    save_notices,
    send_notices,
    set_mail_settings,
    text_in,
)
from mirror_gui.cli.command import Commands, Result, add_site_argument
from mirror_gui.cli.options import PASSWORD_VARIABLE, password_for
from mirror_gui.errors import Outcome, UsageError
from mirror_gui.local_paths import typed_path
from mirror_gui.model.notices import USUAL_PORTS, Security, State
from mirror_gui.progress import Monitor


def register(commands: Commands) -> None:
    group = commands.group("outbox", "notices for outside sites; nothing is sent until you say so")
    listing = group.add("list", _list, "list the notices that wait")
    add_site_argument(listing)
    listing.add_argument("--all", action="store_true", help="also those that have gone")
    for name, handler, purpose in (
        ("show", _show, "print notices in full"),
        ("save", _save, "save notices as .eml files, to open and send in your mail program"),
        ("send", _send, "send notices through the mail server"),
        ("mark-sent", _mark_sent, "say that you have sent saved notices yourself"),
        ("discard", _discard, "take notices out of the outbox unsent"),
    ):
        parser = group.add(name, handler, purpose)
        add_site_argument(parser)
        parser.add_argument("numbers", nargs="*", type=int, metavar="NUMBER")
        parser.add_argument("--all", action="store_true", help="every notice that waits")
        if name == "save":
            parser.add_argument(
                "--to", type=typed_path, default=Path(), metavar="FOLDER", help="default: this one"
            )
    edit = group.add("edit", _edit, "put a notice in your own words")
    add_site_argument(edit)
    edit.add_argument("number", type=int, metavar="NUMBER")
    edit.add_argument("--subject", metavar="WORDS")
    edit.add_argument("--text", type=typed_path, metavar="FILE", help="a text file with the whole message")
    edit.add_argument("--reset", action="store_true", help="go back to the usual wording")

    mail = commands.add("mail-settings", _settings, "show or change how notices are sent")
    mail.add_argument("--from", dest="sender", metavar="E-MAIL", help="your own address")
    mail.add_argument("--name", dest="sender_name", metavar="NAME", help="your name, to sign notices")
    mail.add_argument("--server", dest="host", metavar="HOST")
    mail.add_argument("--port", type=int, help="0 for the usual one")
    mail.add_argument("--security", choices=["starttls", "tls", "none"])
    mail.add_argument("--user", dest="username", metavar="NAME")
    mail.add_argument("--password", action="store_true", help=f"ask for it, or take ${PASSWORD_VARIABLE}")


def _chosen(args: Namespace) -> list[int] | None:
    if bool(args.numbers) == args.all:
        raise UsageError(
            "Give the numbers of the notices, or else --all.", "“outbox list” shows the numbers."
        )
    return args.numbers or None


def _result(letters: list[Letter], lines: list[str]) -> Result:
    data = {"notices": [{**asdict(letter), "file": letter.file and str(letter.file)} for letter in letters]}
    cautions = dict.fromkeys(letter.caution for letter in letters if letter.caution)
    return Result(data, [*lines, *cautions] or ["No notice is waiting."])


def _summary(letters: list[Letter]) -> Result:
    lines = []
    for letter in letters:
        lines.append(f"{letter.id:>4}  {letter.state:<11}  {letter.email}  {letter.subject}")
        lines += [f"      {remark}" for remark in (letter.cause, letter.file) if remark]
    return _result(letters, lines)


def _list(app: App, args: Namespace, monitor: Monitor) -> Result:
    return _summary(outbox(app, app.sites.find(args.site), with_gone=args.all))


def _show(app: App, args: Namespace, monitor: Monitor) -> Result:
    return _in_full(chosen_notices(app, app.sites.find(args.site), args.numbers or None))


def _in_full(letters: list[Letter]) -> Result:
    texts = (
        f"Notice {each.id}\nTo: {each.email}\nSubject: {each.subject}\n\n{each.text}" for each in letters
    )
    return _result(letters, "\n".join(texts).splitlines())


def _save(app: App, args: Namespace, monitor: Monitor) -> Result:
    letters = save_notices(app, app.sites.find(args.site), _chosen(args), monitor, folder=args.to)
    result = _summary(letters)
    if letters:
        result.lines.append("Send each file from your mail program, then run “outbox mark-sent”.")
    return result


def _mark_sent(app: App, args: Namespace, monitor: Monitor) -> Result:
    letters = mark_sent(app, app.sites.find(args.site), _chosen(args))
    return _summary(letters) if letters else _result([], ["No saved notice is waiting."])


def _edit(app: App, args: Namespace, monitor: Monitor) -> Result:
    if args.reset == (args.subject is not None or args.text is not None):
        raise UsageError("Give --subject or --text, or else --reset.", "“outbox show” prints the notice.")
    subject, text = ("", "") if args.reset else (args.subject, args.text and text_in(args.text))
    return _in_full([reword_notice(app, app.sites.find(args.site), args.number, subject, text)])


def _send(app: App, args: Namespace, monitor: Monitor) -> Result:
    letters = send_notices(app, app.sites.find(args.site), _chosen(args), monitor)
    result = _summary(letters)
    tried = [letter for letter in letters if letter.state is not State.HANDED_OVER]
    if len(tried) < len(letters):
        result.lines.append("A saved notice is sent from here only by its number.")
    if waiting := sum(letter.is_waiting for letter in tried):
        result.lines.append("What could not be sent stays in the outbox.")
        return replace(result, outcome=Outcome.FAILED if waiting == len(tried) else Outcome.PARTIAL)
    return result


def _discard(app: App, args: Namespace, monitor: Monitor) -> Result:
    return _summary(discard_notices(app, app.sites.find(args.site), _chosen(args)))


def _settings(app: App, args: Namespace, monitor: Monitor) -> Result:
    settings = mail_settings(app)
    args.security = args.security and Security(args.security)
    changes = {
        each.name: value for each in fields(settings) if (value := getattr(args, each.name)) is not None
    }
    if changes or args.password:
        settings = set_mail_settings(
            app, replace(settings, **changes), password_for("the mail server") if args.password else None
        )
    server = f"{settings.host}, port {settings.port or USUAL_PORTS[settings.security]}, {settings.security}"
    lines = [
        f"From:    {f'{settings.sender_name} {settings.sender}'.strip() or 'not set'}",
        f"Server:  {server if settings.host else 'none; notices are saved for your mail program'}",
        f"User:    {settings.username or 'none'}",
    ]
    return Result(asdict(settings), lines)
