"""The catalog's schema. Once a version is released its script never changes: append the next one."""

VERSION_1 = """
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE nodes (
    id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, url TEXT NOT NULL,
    status TEXT NOT NULL, reason TEXT NOT NULL, detail TEXT NOT NULL,
    redirect_to INTEGER, redirect_fragment TEXT NOT NULL,
    path TEXT, path_fragment TEXT NOT NULL,
    media_type TEXT NOT NULL, title TEXT NOT NULL, size INTEGER NOT NULL,
    original TEXT NOT NULL, charset TEXT NOT NULL, filename TEXT NOT NULL,
    etag TEXT NOT NULL, last_modified TEXT NOT NULL, nofollow INTEGER NOT NULL,
    stamp TEXT NOT NULL, recheck INTEGER NOT NULL, scanned INTEGER NOT NULL,
    fixed TEXT NOT NULL, fixed_size INTEGER NOT NULL
);
CREATE INDEX nodes_by_path ON nodes (path) WHERE path IS NOT NULL;

CREATE TABLE links (
    source INTEGER NOT NULL, target INTEGER NOT NULL, roles INTEGER NOT NULL,
    PRIMARY KEY (source, target)
) WITHOUT ROWID;
CREATE INDEX links_by_target ON links (target);
CREATE INDEX carried_links ON links (target) WHERE roles & 128;  -- Role.CARRIED

CREATE TABLE published (path TEXT PRIMARY KEY, record TEXT NOT NULL, stamp TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE pending (path TEXT PRIMARY KEY, record TEXT) WITHOUT ROWID;
CREATE TABLE journal (path TEXT PRIMARY KEY, record TEXT) WITHOUT ROWID;

CREATE TABLE versions (
    id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, cause TEXT NOT NULL, templates TEXT NOT NULL
);
CREATE TABLE version_files (
    path TEXT NOT NULL, version INTEGER NOT NULL, record TEXT,
    PRIMARY KEY (path, version)
) WITHOUT ROWID;
CREATE INDEX version_files_by_version ON version_files (version);
"""

MIGRATIONS = (VERSION_1,)
