"""What the user can ask about this computer's way to a site."""

from contextlib import closing

from mirror_gui.errors import MirrorError, UsageError
from mirror_gui.fetch.errors import FetchError
from mirror_gui.fetch.proxies import ProxyChooser, parse_proxy
from mirror_gui.links.addresses import typed_address


def ways_to(text: str) -> tuple[list[str], str]:
    """The proxies for a typed address in order, with "direct" for none, and any trouble with a PAC file."""
    with closing(ProxyChooser()) as chooser:
        try:
            choices = chooser.choices(typed_address(text))
        except FetchError as failure:
            raise MirrorError(f"{failure.detail}.", "Check the proxy settings of this computer.") from None
    return [f"{each.scheme}://{each.name}" if each else "direct" for each in choices], chooser.trouble


def proxy_name(text: str) -> str:
    """A typed proxy as "host:port"."""
    proxy = parse_proxy(text.strip())
    if not (proxy and text.rstrip("/ ").endswith(f":{proxy.port}")):
        raise UsageError("That is not a proxy’s name and port.", "Give it as in proxy.example.com:8080.")
    return proxy.name
