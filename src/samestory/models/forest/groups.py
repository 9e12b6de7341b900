"""The paper's groups of features."""

from enum import StrEnum


class Group(StrEnum):
    ALL = "ALL"
    LEX_EMB = "LEX+EMB"
    LEX = "LEX"
    EMB = "EMB"
    DATE = "DATE"

    @property
    def parts(self) -> frozenset["Group"]:
        """Which of LEX, EMB and DATE it holds."""
        names = "LEX+EMB+DATE" if self is Group.ALL else self.value
        return frozenset(map(Group, names.split("+")))
