"""The routes under files/. Each method is named after its route."""

import json
import secrets
from dataclasses import dataclass, field

from tests.support.dropbox_stand_in.tree import Tree, WriteError, lower
from tests.support.dropbox_stand_in.wire import Answer, at_most, bad_request, refusal, tag

DIES_BEFORE_THE_WORK, DIES_AFTER_THE_WORK = "dies before the work", "dies after the work"


@dataclass
class Session:
    data: bytearray = field(default_factory=bytearray)
    closed: bool = False


class FileRoutes:
    def __init__(self):
        self.tree = Tree()
        self.page_size = 500
        self.sessions = {}
        self.cursors = {}
        self.entry_faults = {}  # path -> the errors of its next commits or deletions
        self.damage = set()  # paths whose next commit stores other bytes than were sent
        self.job_faults = []  # one for each coming job
        self.accepts_repeats = False  # bytes that a session has already get 200, not incorrect_offset
        self.listed = []  # the paths of listings
        self._jobs = {}

    def files_list_folder(self, path, recursive=False, **_options):
        if path == "/":
            raise bad_request("the top is written as an empty string")
        self.listed.append(path)
        if not recursive:
            inside = [key for key in self.tree.below(path) if key.count("/") == path.count("/") + 1]
            return self._page(lower(path), [self.tree.metadata(key) for key in inside])
        if self._find(path).data is not None:
            raise refusal(tag("path", "not_folder"))
        entries = [self.tree.metadata(key) for key in [path, *self.tree.below(path)]]
        return self._page(lower(path), entries)

    def files_list_folder_continue(self, cursor):
        if cursor not in self.cursors:
            raise refusal(tag("reset"))
        root, left, seen = self.cursors[cursor]
        if root:
            self._find(root)
        news = [each for each in self.tree.changes[seen:] if f"{each['path_lower']}/".startswith(root + "/")]
        return self._page(root, left + news)

    def files_download(self, path):
        if (data := self._find(path).data) is None:
            raise refusal(tag("path", "not_file"))
        result = {"Dropbox-API-Result": json.dumps(self.tree.metadata(path))}
        return Answer(200, data, "application/octet-stream", result)

    def files_upload(self, body, **commit):
        try:
            return self._write(body, **commit)
        except WriteError as error:
            raise refusal(tag("path", reason=tag(*error.args), upload_session_id="none")) from None

    def files_upload_session_start(self, body, close=False):
        self.sessions[name := secrets.token_hex(30)] = Session(bytearray(body), close)
        return {"session_id": name}

    def files_upload_session_start_batch(self, num_sessions):
        opened = (self.files_upload_session_start(b"") for _ in at_most(1000, range(num_sessions)))
        return {"session_ids": [each["session_id"] for each in opened]}

    def files_upload_session_append_v2(self, body, cursor, close=False):
        if error := self._append(body, cursor, close):
            raise refusal(error)

    def files_upload_session_append_batch(self, body, entries):
        if sum(each["length"] for each in at_most(500, entries)) != len(body):
            raise refusal(tag("length_mismatch"))
        results, start = [], 0
        for each in entries:
            error = self._append(body[start : start + each["length"]], each["cursor"], each.get("close"))
            results.append(tag("failure", failure=error) if error else tag("success"))
            start += each["length"]
        return {"entries": results}

    def files_upload_session_finish_batch_v2(self, entries):
        return {"entries": [self._finish(**each) for each in at_most(1000, entries)]}

    def files_delete_batch(self, entries):
        return self._as_job(lambda: {"entries": [self._delete(**each) for each in at_most(1000, entries)]})

    def files_copy_batch_v2(self, entries, **_options):
        paths = [lower(path) for each in at_most(1000, entries) for path in each.values()]
        if len(set(paths)) < len(paths):
            raise bad_request("duplicated paths")
        return self._as_job(lambda: {"entries": [self._copy(**each) for each in entries]})

    def files_delete_batch_check(self, async_job_id):
        if async_job_id not in self._jobs:
            raise refusal(tag("invalid_async_job_id"))
        return next(self._jobs[async_job_id])

    files_copy_batch_check_v2 = files_delete_batch_check

    def files_delete_v2(self, path):
        if lower(path) not in self.tree.entries:
            raise refusal(tag("path_lookup", "not_found"))
        return {"metadata": self.tree.delete(path)}

    def files_move_v2(self, from_path, to_path, **_options):
        if lower(from_path) not in self.tree.entries:
            raise refusal(tag("from_lookup", "not_found"))
        try:
            metadata = self.tree.copy(from_path, to_path)  # so a change of case alone is a conflict
        except WriteError as error:
            raise refusal(tag("to", *error.args)) from None
        self.tree.delete(from_path)
        return {"metadata": metadata}

    def _find(self, path):
        if lower(path) not in self.tree.entries:
            raise refusal(tag("path", "not_found"))
        return self.tree.entries[lower(path)]

    def _page(self, root, entries):
        left = entries[self.page_size :]
        self.cursors[cursor := secrets.token_hex(8)] = (root, left, len(self.tree.changes))
        return {"entries": entries[: self.page_size], "cursor": cursor, "has_more": bool(left)}

    def _append(self, data, cursor, close):
        session = self.sessions.get(cursor["session_id"])
        if session is None or session.closed:
            return tag("closed" if session else "not_found")
        if self.accepts_repeats and cursor["offset"] + len(data) <= len(session.data) and not close:
            return None
        if cursor["offset"] != len(session.data):
            return tag("incorrect_offset", correct_offset=len(session.data))
        session.data += data
        session.closed = bool(close)
        return None

    def _finish(self, cursor, commit):
        session = self.sessions.get(cursor["session_id"])
        if not (session and session.closed):
            return tag("failure", "lookup_failed", "not_closed" if session else "not_found")
        if cursor["offset"] != len(session.data):
            return tag("failure", "lookup_failed", "incorrect_offset", correct_offset=len(session.data))
        if faults := self.entry_faults.get(commit["path"]):
            return tag("failure", failure=faults.pop(0))
        del self.sessions[cursor["session_id"]]
        try:
            return self._write(bytes(session.data), **commit) | tag("success")
        except WriteError as error:
            return tag("failure", "path", *error.args)

    def _write(self, data, path, mode=None, autorename=False, **_options):
        assert not autorename
        if path in self.damage:
            self.damage.remove(path)
            data += b" damaged"
        mode = mode or tag("add")
        return self.tree.write(path, data, mode[".tag"], mode.get("update"))

    def _delete(self, path, parent_rev=None):
        if faults := self.entry_faults.get(path):
            return tag("failure", failure=faults.pop(0))
        if (entry := self.tree.entries.get(lower(path))) is None:
            return tag("failure", "path_lookup", "not_found")
        if parent_rev not in (None, entry.rev):
            return tag("failure", "path_write", "conflict", "file")
        return tag("success", metadata=self.tree.delete(path))

    def _copy(self, from_path, to_path):
        if lower(from_path) not in self.tree.entries:
            return tag("failure", "relocation_error", "from_lookup", "not_found")
        try:
            return tag("success", success=self.tree.copy(from_path, to_path))
        except WriteError as error:
            return tag("failure", "relocation_error", "to", *error.args)

    def _as_job(self, work):
        """Nothing happens for a caller that does not wait for the end. A job that has died stays dead."""
        fate = self.job_faults.pop(0) if self.job_faults else None

        def statuses():
            yield tag("in_progress")
            result = None if fate == DIES_BEFORE_THE_WORK else work()
            while True:
                yield refusal(tag("internal_error")) if fate else tag("complete", **result)

        self._jobs[name := secrets.token_hex(8)] = statuses()
        return tag("async_job_id", async_job_id=name)
