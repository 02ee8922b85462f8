"""Marking stored state as no longer to be trusted, so that the next walk makes it again."""

import json
from dataclasses import asdict

from mirror_gui.links.rewrite.document import FIXER_VERSION
from mirror_gui.store.site_store import SiteStore
from mirror_gui.sync.download_log import Inbox
from mirror_gui.sync.job import Job
from mirror_gui.sync.rules import Rulebook

_PERSONAL = "media_type LIKE '%html%' OR media_type LIKE '%json' OR media_type LIKE '%javascript'"


def follow_settings(job: Job) -> None:
    """New rules call for a thorough walk; a new way of reading links calls for reading them all again."""
    store, site = job.store, job.site
    reading = repr((FIXER_VERSION, site.rules.ignored_parameters, site.mark_online_links))
    if store.state.scan_settings != reading:
        store.database.execute("UPDATE nodes SET scanned = 0, fixed = ''")
        _forget_wrong_spellings(job)
        store.state.scan_settings = reading
        store.state.require_crawl()
    if store.state.used_browser != site.browser:  # every stored page is now of the wrong sort
        store.database.execute("UPDATE nodes SET recheck = 1 WHERE media_type = 'text/html'")
        store.state.used_browser = site.browser
        store.state.thorough_owed = True
    if store.state.was_signed_in != job.is_signed_in:  # pages are cleaned of the account as they arrive
        store.database.execute(f"UPDATE nodes SET recheck = 1 WHERE ? AND ({_PERSONAL})", (job.is_signed_in,))
        store.state.was_signed_in = job.is_signed_in
        store.state.thorough_owed = True
    rules = repr((asdict(site.rules), site.extra_addresses, site.username))
    if store.state.crawl_settings != rules:
        store.state.crawl_settings = rules
        store.state.thorough_owed = True


def _forget_wrong_spellings(job: Job) -> None:
    """A parameter that is no longer ignored makes a spelling another address."""
    database, key_of = job.store.database, Rulebook(job.site.scope, job.site.rules).key_of
    spelled = database.execute("SELECT id, key, url FROM nodes WHERE url != ''").fetchall()
    wrong = [(node,) for node, key, url in spelled if key_of(url) != key_of(key)]
    database.executemany("UPDATE nodes SET url = '', recheck = 1 WHERE id = ?", wrong)


def distrust_pending(store: SiteStore) -> None:
    addresses = [(record.address,) for record in store.ledger.read_delta("pending").values() if record]
    store.database.executemany("UPDATE nodes SET recheck = 1 WHERE key = ?", addresses)
    store.ledger.write_delta("pending", {})
    store.state.pending_templates = []
    store.state.held = ""
    store.database.commit()


def forget_lost_content(job: Job) -> None:
    """After a power cut or a bad disk: what is gone or damaged is fixed or fetched again."""
    store = job.store
    store.database.rollback()  # half a walk; the inbox has its downloads
    digests = sorted(store.current_digests() - {"", None})
    lost = []
    for done, digest in enumerate(digests):
        job.monitor.report("Checking the stored originals", done, len(digests))
        if not store.content.is_whole(digest):
            lost.append(digest)
    for column in ("fixed", "original"):
        store.database.execute(
            f"UPDATE nodes SET fixed = '', {column} = '' WHERE {column} IN (SELECT value FROM json_each(?))",
            (json.dumps(lost),),
        )
    with Inbox(store) as inbox:  # it would bring a lost file back
        if not all(store.content.is_whole(arrival.digest) for arrival in inbox.left_over()):
            inbox.clear()
    store.state.require_crawl()
    store.state.reader_fingerprint = ""  # the search index then checks its own stored files
    store.database.commit()
