"""What a row of a table can be."""

from enum import StrEnum

from samestory.errors import InputError


class Per(StrEnum):
    ARTICLE = "article"
    STORY = "story"
    STORYLINE = "storyline"
    DAY = "day"
    """A story on a day, in UTC."""

    @classmethod
    def _missing_(cls, value: object) -> None:
        raise InputError(f"A row is per {', '.join(cls)}, not per {value!r}.")
