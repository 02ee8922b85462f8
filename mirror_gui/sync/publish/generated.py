"""The files that the app adds to a copy: the start page, forwarding pages and aids for readers."""

from html import escape

from mirror_gui.links.names import START_PAGE, relative_link
from mirror_gui.model.files import FileRecord, Snapshot
from mirror_gui.offline.reader.page import page_script_files, reader_files
from mirror_gui.offline.runtime import runtime_files
from mirror_gui.sync.fix.inputs import inputs_of
from mirror_gui.sync.job import Job
from mirror_gui.sync.rules import shallowness


def with_generated(job: Job, files: Snapshot, cause: str) -> Snapshot:
    """Adds the app's files to the site's. They follow from those, so history does not hold them."""
    pages = {record.address: record for record in files.values() if record.is_page}
    targets = {path: pages.get(address) for path, address in job.store.state.layout.forwards}
    if pages and START_PAGE not in files:
        start = job.store.state.start_page
        start = start if start in pages else min(pages, key=lambda key: shallowness(key, job.site.scope))
        targets[START_PAGE] = pages[start]
    generated = {}
    for path, target in targets.items():
        if target and path not in files:
            data = forwarding_page(relative_link(path, target.path), target.title or job.site.public_name)
            generated[path] = FileRecord(path, job.store.content.add(data), len(data), media_type="text/html")
    inputs = inputs_of(job)
    wanted = files | generated | page_script_files(inputs, files) | runtime_files(inputs, files)
    return wanted | reader_files(inputs, wanted, cause)


def forwarding_page(link: str, title: str) -> bytes:
    link, title = escape(link), escape(title)
    return (
        f'<!doctype html>\n<meta charset="utf-8">\n<title>{title}</title>\n'
        f'<a id="onward" href="{link}">{title}</a>\n'
        '<script>location.replace(document.getElementById("onward").href + location.hash)</script>\n'
        f'<noscript><meta http-equiv="refresh" content="0; url={link}"></noscript>\n'
    ).encode()
