from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamlore.errors import Unreadable
from teamlore.text.dates import parse_date


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-23", " 2026-3-23\n", "2026/03/23", "2026.03.23", "20260323", "23/03/2026", "3/23/2026",
        "23.03.2026", "23-March-2026", "MARCH 23, 2026", "Mar. 23rd 2026", "23rd of march 2026",
        "Monday, 23 March 2026", "2026年3月23日", "２０２６年３月２３日", "23. März 2026", "23 de marzo de 2026",
    ],
)  # fmt: skip
def test_a_date_alone(text):
    assert parse_date(text) == "2026-03-23"


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-02T14:05:00Z", "2026-03-02t14:05:00.987654321z", "2026-03-02 14:05", "20260302T140500Z",
        "2026-03-02T15:05:00+01:00", "2026-03-02 09:05:00 -0500", "2026-03-03T01:05+11", "20260302140500",
        "2026-03-02 14:05:00 UTC", "2026-03-02 15:05:00 +0100 CET", "Mon, 02 Mar 2026 14:05:00 GMT",
        "Mon Mar 2 19:35:00 2026 +0530", "Mon Mar  2 06:05:00 PST 2026", "2:05 pm on 2 March, 2026",
        "March 2, 2026 at 2:05 P.M.", "2026/03/02 (Mon) 14:05", "1772460300", "1772460300123", "1772460300.5",
        "Mon Mar 02 2026 15:05:00 GMT+0100 (Central European Time)", "2026-03-02T15:05+01:00[Europe/Paris]",
    ],
)  # fmt: skip
def test_an_instant_is_given_in_utc(text):
    assert parse_date(text) == "2026-03-02T14:05:00Z"


def test_midnight_and_noon():
    assert parse_date("2 March 2026 12am") == "2026-03-02T00:00:00Z"
    assert parse_date("2 March 2026 12:30 PM") == "2026-03-02T12:30:00Z"


def test_two_readings_need_the_order():
    with pytest.raises(Unreadable, match="'05/02/2018' could be 2018-02-05 or 2018-05-02"):
        parse_date("05/02/2018")
    assert parse_date("05/02/2018", day_first=True) == "2018-02-05"
    assert parse_date("05/02/2018", day_first=False) == "2018-05-02"
    assert parse_date("28/02/2018", day_first=False) == "2018-02-28"


@pytest.mark.parametrize(
    "text",
    [
        "", "soon", "2026", "2026-03", "March 2026", "March 3", "2026-02-30", "13/13/2026", "01/02/03",
        "2026-03-01 25:00", "2026-03-01 14:00 pm", "2026-03-01 09:00 IST", "YYYY-MM-DD", "12345", "2026-W10",
        "before 2026-03-01", "2026-03-01+02:00", "0001-01-01T00:00+05:00",
    ],
)  # fmt: skip
def test_a_refusal_names_the_value_and_the_fix(text):
    with pytest.raises(Unreadable) as refusal:
        parse_date(text)
    assert repr(text) in refusal.value.reason
    assert "write" in refusal.value.reason


@given(st.datetimes(datetime(1971, 1, 1), datetime(2200, 1, 1)), st.integers(-48, 56))
def test_every_spelling_of_an_instant_agrees(moment, quarters):
    moment = moment.replace(tzinfo=timezone(timedelta(minutes=15 * quarters)))
    git = f"{moment:%a %b %d %H:%M:%S %Y %z}"
    spellings = [moment.isoformat(), format_datetime(moment), git, f"{moment:%B %d, %Y %I:%M:%S %p %z}"]
    assert set(map(parse_date, spellings)) == {f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"}


@given(st.text() | st.text("0123456789-/:. +TZapm", max_size=26))
def test_any_text_is_read_or_refused(text):
    try:
        read = parse_date(text)
    except Unreadable as refusal:
        assert "write" in refusal.reason
    else:
        assert parse_date(read) == read
