"""Where redirects end, and which of them must not be believed."""

import re
from collections.abc import Iterable

from mirror_gui.store.nodes import Node, NodeTable, Status
from mirror_gui.sync.fetch.messages import Fault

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


def leads_to_sign_in(chain: list[Node]) -> bool:
    return not _SIGN_IN.search(chain[0].key) and any(_SIGN_IN.search(each.key) for each in chain[1:])


def false_redirects(redirecting: Iterable[Node], nodes: NodeTable) -> list[tuple[Node, Fault]]:
    """Saved files that now redirect to a failure or to a sign-in page. They failed; they have not gone."""
    failures, sign_ins = [], []
    for node in redirecting:
        if not node.original:
            continue
        chain = chain_from(node, nodes)
        end = chain[-1]
        if leads_to_sign_in(chain):
            sign_ins.append((node, Fault.SIGN_IN))
        elif end.redirect_to is not None:
            failures.append((node, Fault.REDIRECT_LOOP))
        elif end.status is not Status.SAVED and end.reason in set(Fault) - {Fault.NOT_FOUND}:
            failures.append((node, Fault(end.reason)))
    return failures + sign_ins
