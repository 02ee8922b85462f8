"""Marks stored state as no longer to be trusted, so that the next crawl makes it again."""

from dataclasses import asdict

from mirror_gui.errors import Remedy
from mirror_gui.links.media import HTML
from mirror_gui.links.rewrite.document import FIXER_VERSION
from mirror_gui.offline.marks import scripts_for
from mirror_gui.store.site_store import SiteStore
from mirror_gui.sync.download_log import DownloadLog
from mirror_gui.sync.job import Job
from mirror_gui.sync.privacy import is_personalised
from mirror_gui.sync.rules import Rulebook


def follow_settings(job: Job, rulebook: Rulebook) -> None:
    """Marks what the site's settings have made stale since the last run."""
    state, nodes, site = job.store.state, job.store.nodes, job.site
    scan_settings = repr((FIXER_VERSION, site.rules.ignored_parameters, scripts_for(site)))
    if state.scan_settings != scan_settings:
        nodes.forget_scans()
        # A parameter that is no longer ignored makes a spelling another address.
        key_of = rulebook.key_of
        nodes.forget_spellings(node for node in nodes.respelled() if key_of(node.url) != key_of(node.key))
        state.scan_settings = scan_settings
        state.require_crawl()
    if state.originals_are_snapshots:
        nodes.mark_types_stale(lambda media_type: media_type == HTML)
        state.thorough_owed = True
    if state.recorder_settings != (settings := (site.browser, job.may_click)):
        state.recorder_settings = settings
        state.require_crawl()
    if state.browser_fault or Remedy.CLEAN_UP in job.allowed:  # pages are waiting, whatever the listing says
        state.require_crawl()
    if state.was_signed_in != job.is_signed_in:
        if job.is_signed_in:  # files are cleaned of the account only as they arrive
            nodes.mark_types_stale(lambda media_type: is_personalised(media_type, ""))
        nodes.forget_scans()  # which links may act depends on it
        state.was_signed_in, state.thorough_owed = job.is_signed_in, True
    crawl_settings = repr((asdict(site.rules), site.extra_addresses, site.username))
    if state.crawl_settings != crawl_settings:
        state.crawl_settings, state.thorough_owed = crawl_settings, True


def distrust_pending(store: SiteStore) -> None:
    """Has the next run fetch again what a held run found."""
    store.nodes.mark_stale(record.address for record in store.ledger.read_delta("pending").values() if record)
    store.ledger.write_delta("pending", {})
    store.state.pending_templates = []
    store.state.held = ""
    store.database.commit()


def forget_lost_content(job: Job) -> None:
    """Has what is gone or damaged, as after a power cut, fixed or fetched again."""
    store = job.store
    store.database.rollback()  # half a crawl; the log has its downloads
    store.recordings.forget_unsaved()
    digests = sorted(store.current_digests() - {"", None})
    lost = []
    for done, digest in enumerate(digests):
        job.monitor.report("Checking the stored originals", done, len(digests))
        if not store.content.is_whole(digest):
            lost.append(digest)
    store.nodes.forget_content(lost)
    store.recordings.delete(key for key, each in store.recordings.by_key.items() if each.snapshot in lost)
    store.state.carriers = {}
    with DownloadLog(store) as log:  # it would bring a lost file back
        if not all(store.content.is_whole(download.digest) for download in log.left_over()):
            log.clear()
    store.state.require_crawl()
    store.state.reader_fingerprint = ""  # the search index then checks its own stored files
    store.database.commit()
