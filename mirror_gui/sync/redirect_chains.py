"""Where redirects end, and whether that is a sign-in page."""

import re

from mirror_gui.store.nodes import Node, NodeTable

_SIGN_IN = re.compile(
    r"[/.](?:wp-)?(?:(?:log|sign)[-_]?(?:in|on)|sso|saml2?|oauth2?|auth(?:orize|enticate)?)(?:$|[/.?])",
    re.IGNORECASE,
)


def chain_from(node: Node, nodes: NodeTable) -> list[Node]:
    """The node and each that it leads on to. In a loop, the last one still has a `redirect_to`."""
    chain = [node]
    while node.redirect_to is not None and (node := nodes.by_id[node.redirect_to]) not in chain:
        chain.append(node)
    return chain


def is_sign_in_address(url: str) -> bool:
    return _SIGN_IN.search(url) is not None
