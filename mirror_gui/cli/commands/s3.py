"""s3 keys and s3 forget."""

from argparse import Namespace

from mirror_gui.app import s3
from mirror_gui.app.app import App
from mirror_gui.cli.command import Commands, Result
from mirror_gui.cli.options import password_for
from mirror_gui.progress import Monitor


def register(commands: Commands) -> None:
    group = commands.group("s3", "keep keys for a bucket, in place of the credentials that boto3 finds")
    parser = group.add("keys", keys, "try keys and keep them, as the window does; it asks for the secret key")
    parser.add_argument("place", metavar="PLACE", help="s3://BUCKET/PREFIX")
    parser.add_argument("key_id", metavar="ACCESS_KEY_ID")
    parser.add_argument("--endpoint", default="", metavar="ADDRESS", help="of a store other than Amazon’s")
    parser.add_argument("--region", default="")
    parser.add_argument("--no-keyring", action="store_true", help="use a private file, as cron needs")
    parser = group.add("forget", forget, "forget the keys that are kept for a bucket")
    parser.add_argument("place", metavar="PLACE", help="s3://BUCKET")


def keys(app: App, arguments: Namespace, monitor: Monitor) -> Result:
    place, secret = s3.s3_place(arguments.place), password_for("this access key")
    endpoint, region = arguments.endpoint, arguments.region
    s3.save_keys(app, place, arguments.key_id, secret, endpoint, region, monitor, not arguments.no_keyring)
    saved = s3.saved_keys(app, place)
    file = str(saved.private_file) if saved and saved.private_file else None
    where = f"a private file, not in a keyring: {file}" if file else "the keyring."
    return Result({"private_file": file}, [f"The store accepts the keys. They are kept in {where}"])


def forget(app: App, arguments: Namespace, _monitor: Monitor) -> Result:
    place = s3.s3_place(arguments.place)
    had_keys = s3.saved_keys(app, place) is not None
    s3.forget_keys(app, place)
    line = (
        "The keys are forgotten here. They stay valid in the store."
        if had_keys
        else "No keys were kept for it."
    )
    return Result({"forgotten": had_keys}, [line])
