from datetime import UTC, datetime
from email.utils import format_datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirror_gui.sync.compare.dates import normal_date


@pytest.mark.parametrize(
    "written",
    [
        "2026-04-27 16:05:03.0",
        "2026-04-27T16:05:03Z",
        "2026-04-27T18:05:03.000+02:00",
        "2026-04-27 11:05:03 -0500",
        "2026-04-27  16:05:03 UTC",
        "2026-04-27 18:05:03 GMT+2",
        "2026/4/27 16:05:03",
        "20260427160503",
        "20260427T160503Z",
        "27.04.2026 16:05:03",
        "27/04/2026 16:05:03",
        "4/27/2026 4:05:03 PM",
        "27-Apr-2026 16:05:03",
        "April 27, 2026 4:05:03 pm",
        "Mon, 27 Apr 2026 16:05:03 GMT",
        "Mon Apr 27 12:05:03 EDT 2026",
        "Mon Apr 27 2026 18:05:03 GMT+0200 (Central European Summer Time)",
        "1777305903",
        "1777305903000",
    ],
)
def test_one_moment_has_one_spelling(written):
    assert normal_date(written) == "2026-04-27 16:05:03"


@pytest.mark.parametrize("written", ["2024-02-01", "2024/02/01", "20240201", "1 Feb 2024", "Feb 1, 2024"])
def test_a_day_alone_is_its_midnight(written):
    assert normal_date(written) == "2024-02-01 00:00:00"


@pytest.mark.parametrize(
    "written",
    [
        "01/02/2024",
        "1.2.2024 10:00",
        "27/04/26",
        "2024-02",
        "Feb 2024",
        "1 Feb 2024 10:00 IST",
        "rev 7",
        "42",
    ],
)
def test_what_is_in_doubt_is_kept_as_text(written):
    assert normal_date(written) == written


@pytest.mark.parametrize("written", ["", "NULL", "0000-00-00 00:00:00"])
def test_a_placeholder_is_no_date(written):
    assert normal_date(written) == ""


def test_a_fraction_of_a_second_counts():
    assert (
        normal_date("2026-04-27 16:05:03.50")
        == normal_date("2026-04-27T16:05:03.5Z")
        == "2026-04-27 16:05:03.5"
    )


@given(st.datetimes(datetime(1990, 1, 1), datetime(2200, 1, 1)))
def test_machine_spellings_agree(moment):
    moment = moment.replace(microsecond=0, tzinfo=UTC)
    spellings = (moment.isoformat(), format_datetime(moment), moment.ctime(), f"{moment.timestamp():.0f}")
    assert set(map(normal_date, spellings)) == {f"{moment:%Y-%m-%d %H:%M:%S}"}


@given(st.lists(st.sampled_from([*"0123456789-/:.+ TZ", "2024", "Feb", "pm", "EST", "99999"])).map("".join))
def test_any_text_gives_a_result_that_stays_as_it_is(written):
    assert normal_date(normal_date(written)) == normal_date(written)
