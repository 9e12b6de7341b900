"""Read the dates of one column without guessing."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property, lru_cache
from typing import Any

from samestory.article import Article
from samestory.sources.options import DateOrder

_NUMERIC = re.compile(r"(\d{1,4})([-/. ]|\. )(\d\d?)\2(\d{4}|\d\d?)(?!\d)\.?[T,\s]*(.*)")
_CLOCK = re.compile(r"(\d\d?)(:\d\d(?::\d\d(?:\.\d+)?)?) ?([AP]M)? ?(?:UTC|GMT)?(Z|[-+][\d:]+)?")
_CLOCK_ALONE = re.compile(
    r"(\d\d?)(?: ?[h:.] ?(\d\d)|(?= ?[AP]M))(.{0,20}?)(?: Uhr)?", re.IGNORECASE
)
_LATE_NUMERIC = re.compile(r"(?<![-/.:\d])\d\d?([-/.])\d\d?\1(\d{4}|\d\d)(?![:\d])")
_EAST_ASIAN = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일] ?")
_MAIL = re.compile(
    r"(\w{3}, )?\d\d? \w{3} \d{2,4} [\d:]{5,8} (GMT|UTC?|[ECMP][SD]T|[-+]\d{4})"
    r"|\w{3} \w{3} \d\d? [\d:]{8} \d{4}"
)
_TIME_OF_DAY = re.compile(r"\d(:|\s?h\s?)\d|\d\s?([ap]\.?m\b|uhr|[时時시])|noon", re.IGNORECASE)
_LONGEST_ISO_DAY = 10
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_CACHED_DATES = 50_000
_PATIENCE = 20


class UnreadableDateError(ValueError):
    """The value is not a whole date."""


class AmbiguousDateError(ValueError):
    """The value is another day in each order that the column allows so far."""


def set_published(article: Article, when: date | datetime) -> None:
    if isinstance(when, datetime):
        article.published, article.date_only = when, False
    else:
        article.published, article.date_only = _midnight(when), True


class DateColumn:
    """Reads dates, and learns from those like 25/03/2024 which order the column uses."""

    def __init__(self, order: DateOrder | None = None) -> None:
        self.orders = {order} if order else set(DateOrder)
        """The orders that fit every date so far. Empty if the column mixes them."""
        self.relied_on_order = False
        self._is_given = order is not None
        self._cache: dict[str, date] = {}
        self._misses = 0

    def read(self, value: Any) -> datetime:
        """An aware datetime. A day alone stands at its midnight in UTC."""
        when = self.read_as_given(value)
        return when if isinstance(when, datetime) else _midnight(when)

    def read_as_given(self, value: Any) -> date | datetime:
        """A date where no time is given, or else an aware datetime: in its own zone, or UTC."""
        if type(value) is not str:
            return _checked(self._from_object(value))
        if (moment := self._cache.get(value)) is None:
            moment = _checked(self._from_text(value))
            if len(self._cache) < _CACHED_DATES:
                self._cache[value] = moment
        return moment

    def at_time(self, day: date, cell: Any) -> date | datetime:
        """The day with the time from a cell of its own, if that holds one."""
        if match := _CLOCK_ALONE.fullmatch(str(cell).strip()):
            with suppress(ValueError):
                return _checked(self._with_clock(day, f"{match[1]}:{match[2] or '00'}{match[3]}"))
        return day

    def _from_object(self, value: Any) -> date:
        if isinstance(value, datetime):
            return value if type(value) is datetime else datetime.fromisoformat(value.isoformat())
        if isinstance(value, date):
            return date(value.year, value.month, value.day)
        if isinstance(value, dict) and "$date" in value:
            value = value["$date"]
        if isinstance(value, dict | list):
            raise UnreadableDateError
        return self._from_text(str(value))

    def _from_text(self, text: str) -> date:
        if not text.isdigit() or len(text) == 8:
            try:
                return (datetime if len(text) > _LONGEST_ISO_DAY else date).fromisoformat(text)
            except ValueError:
                pass
        text = " ".join(unicodedata.normalize("NFKC", text[:200]).split())
        text = _EAST_ASIAN.sub(r"\1-\2-\3 ", text)
        try:
            if re.fullmatch(r"\d+(\.\d+)?", text):
                return _from_number(text)
            if match := _NUMERIC.fullmatch(text):
                return self._with_clock(self._numeric_day(*match.groups()[:4]), match[5])
            if _MAIL.fullmatch(text):
                from email.utils import parsedate_to_datetime

                with suppress(ValueError):
                    return parsedate_to_datetime(text)
            if match := _LATE_NUMERIC.search(text):
                # A weekday or a time comes first. The order must not be left to a guess.
                day = self._from_text(match[0])
                return self._with_clock(day, text.replace(match[0], "").strip(" ,"))
            if (match := _CLOCK.search(text)) and match.end() == len(text) and match.start():
                # Reading words is slow, so the day is read apart, and once.
                with suppress(UnreadableDateError):
                    day = self.read(text[: match.start()].strip(" ,")).date()
                    return self._with_clock(day, match[0])
            return self._from_words(text)
        except AmbiguousDateError:
            raise
        except (ValueError, OverflowError) as error:
            raise UnreadableDateError from error

    def _numeric_day(self, first: str, separator: str, second: str, third: str) -> date:
        if len(first) == 4:
            return date(int(first), int(second), int(third))
        parts = {DateOrder.DMY: (third, second, first), DateOrder.MDY: (third, first, second)}
        if len(third) <= 2 and (separator == "-" or self.orders == {DateOrder.YMD}):
            parts[DateOrder.YMD] = (first, second, third)
        days = {}
        for order, (year, month, day) in parts.items():
            with suppress(ValueError):
                century = 0 if len(year) == 4 else 1900 if int(year) > 68 else 2000
                days[order] = date(century + int(year), int(month), int(day))
        if not days:
            raise UnreadableDateError
        if not self._is_given:
            self.orders &= days.keys()
        if len(set(days.values())) == 1:
            return next(iter(days.values()))

        fitting = {day for order, day in days.items() if order in self.orders}
        if len(fitting) > 1 and "." in separator:
            # Those who write dates with dots put the day first.
            self.orders, fitting = {DateOrder.DMY}, {days[DateOrder.DMY]}
        if len(fitting) != 1:
            raise UnreadableDateError if self._is_given else AmbiguousDateError
        self.relied_on_order = True
        return fitting.pop()

    def _with_clock(self, day: date, clock: str) -> date:
        if not clock:
            return day
        if match := _CLOCK.fullmatch(clock.upper()):
            hour = int(match[1])
            if match[3]:
                hour = hour % 12 + (12 if match[3] == "PM" else 0)
            return datetime.fromisoformat(f"{day}T{hour:02}{match[2]}{match[4] or ''}")
        try:
            moment = self._from_words(f"{day.day} {day:%B %Y} {clock}")
        except UnreadableDateError:
            return day
        return datetime.combine(day, moment.timetz()) if isinstance(moment, datetime) else day

    def _from_words(self, text: str) -> date:
        """Dates with a month's name, in any language. Relative and partial ones are refused."""
        # A miss tries every language, so a column that holds no dates must not be searched long.
        if self._misses < _PATIENCE and len(re.findall(r"\d+", text)) >= 2:
            moment: datetime | None = self._parser.get_date_data(text).date_obj
            self._misses += -1 if moment else 1
            if moment:
                has_time = moment.time() != time() or _TIME_OF_DAY.search(text)
                return datetime.fromisoformat(moment.isoformat()) if has_time else moment.date()
        raise UnreadableDateError

    @cached_property
    def _parser(self) -> Any:
        from dateparser.date import DateDataParser

        return DateDataParser(settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]})


def _from_number(text: str) -> date:
    number, digits = float(text), text.partition(".")[0]
    if 10_000 <= number < 80_000:
        moment = _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
        return moment.date() if number.is_integer() else moment
    if len(digits) == 8:
        return date.fromisoformat(digits)
    if len(digits) == 14:
        return datetime.fromisoformat(f"{digits[:8]}T{digits[8:]}")
    for units_a_second in (1, 1e3, 1e6, 1e9):
        if 3e8 <= number / units_a_second < 5e9:
            return _UNIX_EPOCH + timedelta(seconds=number / units_a_second)
    raise UnreadableDateError


def _checked(moment: date) -> date:
    # Year 1 and year 9999 are how databases spell "no date".
    if not 1600 < moment.year < 2200:
        raise UnreadableDateError
    if isinstance(moment, datetime) and not moment.tzinfo:
        return datetime.combine(moment, moment.time(), UTC)
    return moment


@lru_cache(_CACHED_DATES)
def _midnight(day: date) -> datetime:
    return datetime(day.year, day.month, day.day, tzinfo=UTC)
