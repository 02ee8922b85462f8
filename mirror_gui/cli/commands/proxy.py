"""mirror-cli proxy: see which proxy an address gets, and sign in to it."""

from argparse import Namespace

from mirror_gui.app import network
from mirror_gui.app.app import App
from mirror_gui.cli.command import Commands, Result
from mirror_gui.cli.options import PASSWORD_VARIABLE, password_for
from mirror_gui.errors import UsageError
from mirror_gui.model.cookies import SignIn
from mirror_gui.progress import Monitor


def register(commands: Commands) -> None:
    group = commands.group("proxy", "see which proxy server is used, and sign in to it")
    parser = group.add("status", status, "show the saved sign-ins, and the way to an address")
    parser.add_argument("address", metavar="ADDRESS", nargs="?")
    parser = group.add(
        "login", login, f"keep a proxy's password, which is asked for or is ${PASSWORD_VARIABLE}"
    )
    parser.add_argument("proxy", metavar="HOST:PORT", nargs="?", help="by default, the one that last asked")
    parser.add_argument("--user", metavar="NAME", required=True)
    parser.add_argument("--no-keyring", action="store_true", help="keep it in a private file, as cron needs")
    group.add("logout", logout, "forget the passwords of all proxies")


def status(app: App, arguments: Namespace, _monitor: Monitor) -> Result:
    usernames = app.proxy_sign_ins.usernames()
    ways, trouble = network.ways_to(arguments.address) if arguments.address else ([], "")
    lines = [f"Signed in to {proxy} as {name}." for proxy, name in usernames.items()]
    lines = lines or ["No proxy’s password is kept."]
    lines += [f"{trouble}, and is passed over."] if trouble else []
    lines += [f"The way to that address: {', then '.join(ways)}"] if ways else []
    return Result({"sign_ins": usernames, "ways": ways, "trouble": trouble or None}, lines)


def login(app: App, arguments: Namespace, _monitor: Monitor) -> Result:
    proxy = network.proxy_name(arguments.proxy) if arguments.proxy else app.proxy_sign_ins.wanted
    if not proxy:
        raise UsageError(
            "No proxy has asked for a sign-in yet.", "Name it: mirror-cli proxy login HOST:PORT --user NAME"
        )
    password = password_for(f"{arguments.user} at the proxy {proxy}")
    lines = [f"The next sync signs in to {proxy} as {arguments.user}."]
    if not app.proxy_sign_ins.keep(proxy, SignIn(arguments.user, password, not arguments.no_keyring)):
        lines.append(f"The password is kept in a private file, not in a keyring: {app.secrets.private_file}")
    return Result({"proxy": proxy, "user": arguments.user}, lines)


def logout(app: App, _arguments: Namespace, _monitor: Monitor) -> Result:
    app.proxy_sign_ins.forget_all()
    return Result({}, ["No proxy’s password is kept now."])
