from datetime import UTC, datetime

from hypothesis import given, settings
from hypothesis import strategies as st

from samestory.web.timeline import Axis


@settings(derandomize=True)
@given(st.lists(st.datetimes(timezones=st.just(UTC)), min_size=1))
def test_every_time_is_counted_in_a_slot_that_has_a_label(times):
    axis = Axis.spanning(times, 24)
    assert sum(axis.count(times)) == len(times)
    assert axis.slots <= 26
    assert all(axis.label(slot) for slot in range(axis.slots + 1))


def test_bare_dates_are_counted_by_the_day():
    days = [datetime(2025, 5, day, tzinfo=UTC) for day in (12, 12, 14)]
    axis = Axis.spanning(days, 24)
    assert (axis.unit, axis.count(days)[:3], axis.label(0)) == ("day", [2, 0, 1], "12 May 2025")
