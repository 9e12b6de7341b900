from datetime import UTC, date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samestory.errors import InputError
from samestory.sources.objects import to_articles
from samestory.sources.options import DateOrder, ReadCounts, ReadOptions
from samestory.sources.tables.dates import AmbiguousDateError, DateColumn, UnreadableDateError


def days(cells, **options):
    rows = [{"title": "A headline", "date": cell} for cell in cells]
    articles = to_articles(rows, ReadOptions(**options), ReadCounts())
    return [a.published and a.published.date().isoformat() for a in articles]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("2024-03-02", "2024-03-02T00:00:00+00:00"),
        ("2024-03-02 10:15:00+0530", "2024-03-02T10:15:00+05:30"),
        ("2024-03-02 10:15:00 UTC", "2024-03-02T10:15:00+00:00"),
        ("2024-03-02 10:15 EST", "2024-03-02T10:15:00-05:00"),
        ("20240302T101500Z", "2024-03-02T10:15:00+00:00"),
        ("20240302101500", "2024-03-02T10:15:00+00:00"),
        (20240302, "2024-03-02T00:00:00+00:00"),
        ("2024/3/2 9:05", "2024-03-02T09:05:00+00:00"),
        ("3/25/24 12:30 AM", "2024-03-25T00:30:00+00:00"),
        ("02.03.2024, 10:15", "2024-03-02T10:15:00+00:00"),
        ("Sa, 02.03.2024", "2024-03-02T00:00:00+00:00"),
        ("Sat, 02 Mar 24 10:15:00 -0500", "2024-03-02T10:15:00-05:00"),
        ("Sat Mar  2 10:15:00 2024", "2024-03-02T10:15:00+00:00"),
        ("March 2, 2024 10:15 PM", "2024-03-02T22:15:00+00:00"),
        ("2 de marzo de 2024", "2024-03-02T00:00:00+00:00"),
        ("2 марта 2024", "2024-03-02T00:00:00+00:00"),
        ("2024年3月2日 10:15", "2024-03-02T10:15:00+00:00"),
        (1709374500, "2024-03-02T10:15:00+00:00"),
        ("1709374500000", "2024-03-02T10:15:00+00:00"),
        (45353.5, "2024-03-02T12:00:00+00:00"),
        (date(2024, 3, 2), "2024-03-02T00:00:00+00:00"),
    ],
)
def test_date_forms(cell, expected):
    assert DateColumn().read(cell).isoformat() == expected


@pytest.mark.parametrize(
    "cell", ["2024", "March 2024", "2 hours ago", "31/02/2024", "0001-01-01", "01/02/2024", True]
)
def test_no_date_is_invented(cell):
    with pytest.raises((UnreadableDateError, AmbiguousDateError)):
        DateColumn().read(cell)


def test_a_later_row_settles_the_order():
    assert days(["01/02/2024", None, "25/02/2024"]) == ["2024-02-01", None, "2024-02-25"]
    assert days(["01/02/2024", "2024-05-06", "2/25/2024", "3/4/2024"]) == [
        "2024-01-02",
        "2024-05-06",
        "2024-02-25",
        "2024-03-04",
    ]


def test_an_unsettled_order_needs_the_option():
    with pytest.raises(InputError, match=r"article 2.*01/02/2024.*Convert the dates"):
        days(["05/05/2024", "01/02/2024", "03/04/2024"])
    assert days(["01/02/2024"], date_order=DateOrder.MDY) == ["2024-01-02"]
    assert days(["24/03/02"], date_order=DateOrder.YMD) == ["2024-03-02"]


@pytest.mark.parametrize(
    "cells",
    [
        ["25/02/2024", "01/02/2024", "02/25/2024"],
        ["25/02/2024", "02/25/2024", "01/02/2024"],
        ["01.02.2024", "02.25.2024"],
    ],
)
def test_mixed_orders_are_refused(cells):
    with pytest.raises(InputError, match="mix"):
        days(cells)


def test_an_unreadable_date_is_kept_and_reported():
    with pytest.warns(UserWarning, match="article 1: 'last spring'"):
        [article] = to_articles([{"title": "A headline", "date": "last spring"}])
    assert article.published is None
    assert article.extra == {"date": "last spring"}


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(st.dates(date(1990, 1, 1), date(2040, 1, 1)), max_size=8),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m-%d-%Y", "%Y.%m.%d"]),
)
def test_a_settled_column_reads_exactly(dates, pattern):
    dates = [*dates, datetime(2024, 3, 25, tzinfo=UTC).date()]
    assert days([day.strftime(pattern) for day in dates]) == [day.isoformat() for day in dates]
