from datetime import datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from mirror_gui.model.files import FileRecord, Version, with_delta
from mirror_gui.store.database import open_unchecked
from mirror_gui.store.history import History
from mirror_gui.store.retention import history_bytes, outlived, thin
from mirror_gui.store.site_store import MIGRATIONS, SiteStore

NOW = datetime(2026, 6, 20, 12, 30)


def test_hourly_versions_thin_to_all_for_a_day_daily_for_a_month_then_monthly():
    moments = [NOW - timedelta(hours=hours) for hours in range(24 * 100, -1, -1)]
    versions = [Version(number, moment.timestamp(), "sync", (), 1) for number, moment in enumerate(moments)]
    dropped = set(outlived(versions, NOW.timestamp()))
    kept = [moment for number, moment in enumerate(moments) if number not in dropped]
    assert kept[-25:] == moments[-25:]
    assert [(each.month, each.day) for each in kept[:3]] == [(3, 31), (4, 30), (5, 20)]
    assert [each.hour for each in kept[:-25]] == [23] * 32


def test_only_version_of_a_quiet_site_stays_for_ever():
    assert outlived([Version(1, 0, "sync", (), 1)], NOW.timestamp()) == []


DELTAS = st.dictionaries(
    st.sampled_from("abcd"), st.none() | st.text("xyz", min_size=1, max_size=2), min_size=1
)


@given(st.lists(DELTAS, min_size=1, max_size=6), st.lists(st.integers(1, 6)))
def test_dropping_versions_changes_no_other_version(deltas, dropped):
    history, snapshot, expected = History(open_unchecked(":memory:", MIGRATIONS)), {}, {}
    for delta in deltas:
        records = {path: digest and FileRecord(path, digest, 1, path) for path, digest in delta.items()}
        snapshot = expected[history.add(0, "sync", records)] = with_delta(snapshot, records)
    for version in dropped:
        history.drop(version)
    left = [version.id for version in history.versions()]
    assert left == [number for number in expected if number not in dropped or number == len(deltas)]
    assert all(history.snapshot(number) == expected[number] for number in left)


def test_budget_drops_the_oldest_first_and_frees_their_files(tmp_path):
    with SiteStore(tmp_path) as store:
        digests = [store.content.add(bytes([number]) * 100) for number in range(4)]
        for digest in digests:
            delta = {"a": FileRecord("a", digest, 100, "http://a.test/a", original=digest)}
            store.history.add(NOW.timestamp(), "sync", delta)
            store.ledger.apply(delta, {})
        assert history_bytes(store) == 300
        thin(store, NOW.timestamp(), 250)
        assert [version.id for version in store.history.versions()] == [2, 3, 4]
        assert [store.content.is_whole(digest) for digest in digests] == [False, True, True, True]
