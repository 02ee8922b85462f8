"""Following redirects to their end, through servers and through pages that refresh to another."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from mirror_gui.moves.reports.findings import Finding, Problem
from mirror_gui.moves.reports.readers import Condition, Lead
from mirror_gui.words import counted

Refreshes = Mapping[str, tuple[Finding, Lead]]  # by the page that holds the meta refresh


def redirect_findings(
    linked: Sequence[Finding], leads: Iterable[Lead], refreshes: Refreshes
) -> Iterator[Finding]:
    """One for each link that a server redirects, each refreshing page, and each other server redirect."""
    by_chain = {lead.chain: lead for lead in leads if lead.chain}
    for finding in linked:
        yield _followed(finding, [], by_chain[finding.chain], refreshes)
    for path, (finding, lead) in refreshes.items():
        yield _followed(finding, [path], lead, refreshes)
    told = {stop for finding in linked for stop in finding.chain}
    told.update(stop for _, lead in refreshes.values() for stop in lead.chain)
    for chain in sorted(by_chain, key=len, reverse=True):
        if chain[0] not in told:
            told.update(chain)
            yield _followed(Finding(Problem.REDIRECT, "", link=chain[0]), [], by_chain[chain], refreshes)


def _followed(finding: Finding, stops: list[str], lead: Lead, refreshes: Refreshes) -> Finding:
    visited = set(stops)
    while True:
        stops += lead.chain or [lead.target]
        if lead.target in visited:
            detail = "It goes round in a circle."
            break
        if not (lead.has_file and lead.target in refreshes):
            ending = ", ending at nothing" if lead.condition is Condition.MISSING else ""
            detail = f"{counted(len(stops) - 1, 'step')}{ending}."
            break
        visited.add(lead.target)
        lead = refreshes[lead.target][1]
    return finding._replace(target=lead.target, detail=detail, chain=tuple(stops))
