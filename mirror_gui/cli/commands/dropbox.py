"""dropbox login, logout, status, app-key, team-folders, share and link."""

import signal
import sys
import threading
from argparse import Namespace

from mirror_gui.app.app import App
from mirror_gui.app.dropbox import account
from mirror_gui.app.dropbox import sharing as sharing
from mirror_gui.app.dropbox.places import api_place, dropbox_folders, team_folders
from mirror_gui.cli.command import Commands, Result
from mirror_gui.errors import MirrorError
from mirror_gui.progress import Monitor


def register(commands: Commands) -> None:
    group = commands.group("dropbox", "sign in to Dropbox, and share a copy that is kept there")
    parser = group.add("login", login, "sign in, so that a copy can be kept in dropbox:/path")
    parser.add_argument("--app-key", metavar="KEY", help="your organisation's; it is remembered")
    parser.add_argument("--no-keyring", action="store_true", help="use a private file, as cron needs")
    parser = group.add("logout", logout, "revoke the sign-in and forget it")
    parser.add_argument("--here-only", action="store_true", help="forget it without telling Dropbox")
    group.add("status", status, "who is signed in, and where the Dropbox app keeps its folders")
    parser = group.add("app-key", set_app_key, "set the app key for the next sign-in")
    parser.add_argument("key", metavar="KEY", help='"" goes back to the preset one')
    group.add("team-folders", list_team_folders, "the team folders, as places to keep a copy in")
    parser = group.add("share", share, "invite colleagues to view a copy, or show how to")
    parser.add_argument("site", metavar="SITE")
    parser.add_argument("emails", nargs="*", metavar="EMAIL")
    parser = group.add("link", link, "say who could open a link to a copy; make it only with --create")
    parser.add_argument("site", metavar="SITE")
    parser.add_argument("--create", action="store_true")


def login(app: App, arguments: Namespace, monitor: Monitor) -> Result:
    if arguments.app_key:
        account.set_app_key(app, arguments.app_key)
    pending = account.PendingSignIn(app)
    code = _ask(
        f"1. Open this address in a browser, on any computer, and choose Allow:\n\n{pending.address}\n\n"
        "2. Paste the code that Dropbox shows you: "
    )
    pending.finish(code, monitor, use_keyring=not arguments.no_keyring)
    return status(app, arguments, monitor)


def logout(app: App, arguments: Namespace, monitor: Monitor) -> Result:
    was_signed_in = account.account(app) is not None
    try:
        account.sign_out(app, monitor, revoke=not arguments.here_only)
    except MirrorError as error:
        advice = "You are still signed in. Try again, or forget the sign-in unrevoked with --here-only."
        raise MirrorError(error.headline, advice, error.detail) from error
    if not was_signed_in:
        line = "Nobody was signed in to Dropbox."
    elif arguments.here_only:
        line = "Signed out here. To revoke the sign-in, remove the app under Settings, Apps on dropbox.com."
    else:
        line = "Signed out of Dropbox, and the sign-in is revoked."
    return Result({"revoked": was_signed_in and not arguments.here_only}, [line])


def status(app: App, _arguments: Namespace, _monitor: Monitor) -> Result:
    user, key = account.account(app), account.app_key(app)
    folders = [str(each.folder) for each in dropbox_folders()]
    team_space = next((str(each.team_space) for each in dropbox_folders() if each.team_space), None)
    if user is None:
        lines = ["Not signed in to Dropbox."]
    else:
        lines = [
            f"Signed in to Dropbox as {user.name} ({user.email}).",
            f"The sign-in is kept in a private file, not in a keyring: {user.private_file}"
            if user.private_file
            else "The sign-in is kept in the keyring. For cron, sign in with --no-keyring instead.",
        ]
    lines.append(f"App key: {key}" if key else "No app key is set.")
    lines += [f"The Dropbox app’s folder, which needs no sign-in: {folder}" for folder in folders]
    if team_space:
        lines.append(f"Its team folders are in: {team_space}")
    who = user and {
        "name": user.name,
        "email": user.email,
        "private_file": user.private_file and str(user.private_file),
    }
    return Result(
        {"account": who, "app_key": key or None, "client_folders": folders, "client_team_space": team_space},
        lines,
    )


def set_app_key(app: App, arguments: Namespace, monitor: Monitor) -> Result:
    account.set_app_key(app, arguments.key)
    return status(app, arguments, monitor)


def list_team_folders(app: App, _arguments: Namespace, monitor: Monitor) -> Result:
    places = [api_place("", name) for name in team_folders(app, monitor)]
    return Result({"places": places}, places or ["This sign-in reaches no team space with folders in it."])


def share(app: App, arguments: Namespace, monitor: Monitor) -> Result:
    site = app.sites.find(arguments.site)
    sharing.refuse_unless_shareable(site)
    message = sharing.message_for_colleagues(app, site)
    if arguments.emails:
        invited, steps = sharing.invite(app, site, ",".join(arguments.emails), monitor), []
        lines = [f"Invited to view: {', '.join(invited)}. The invitation says:"]
    else:
        invited, steps = [], sharing.steps_by_hand(site)
        lines = [*steps, "Then send them this:"]
    return Result({"invited": invited, "steps": steps, "message": message}, [*lines, "", message])


def link(app: App, arguments: Namespace, monitor: Monitor) -> Result:
    site = app.sites.find(arguments.site)
    sharing.refuse_unless_shareable(site)
    if not arguments.create:
        warning = sharing.link_warning(app, site)
        return Result({"link": None, "audience": warning}, [warning, "To make the link, add --create."])
    made = sharing.make_link(app, site, monitor)
    return Result({"link": made.address, "audience": made.audience}, list(made))


def _ask(question: str) -> str:
    """Asks the user for a line of text.

    On standard error, which leaves standard output to --json. Ctrl+C ends the wait at once.
    """
    print(question, end="", file=sys.stderr, flush=True)
    is_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if is_main else ()
    earlier = {number: signal.signal(number, signal.default_int_handler) for number in numbers}
    try:
        return sys.stdin.readline() if sys.stdin else ""
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
