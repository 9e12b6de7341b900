"""Why two articles were scored as they were, in their own words."""

from dataclasses import dataclass, field

KINDS = ("names", "places", "numbers", "dates", "words")


@dataclass(frozen=True)
class Match:
    """One thing as each article writes it."""

    a: str
    b: str

    def __str__(self) -> str:
        return self.a if self.a.casefold() == self.b.casefold() else f"{self.a} = {self.b}"


@dataclass(frozen=True)
class Clash:
    """Prominent things of one kind that each article has and the other lacks."""

    a: list[str]
    b: list[str]

    def __str__(self) -> str:
        return f"{', '.join(self.a)} ≠ {', '.join(self.b)}"


@dataclass(frozen=True)
class Reason:
    """A difference that counted heavily against the pair."""

    what: str
    """Such as "different day", "different town" or "opposite outcome"."""
    a: str = ""
    b: str = ""
    """Each article's words for it, where it lies in words."""

    def __str__(self) -> str:
        return f"{self.what} ({self.a} ≠ {self.b})" if self.a and self.b else self.what


@dataclass(frozen=True)
class Evidence:
    shared: dict[str, list[Match]] = field(default_factory=dict)
    """By kind (see `KINDS`), weightiest first. Kinds with nothing to show are left out."""
    clashes: dict[str, Clash] = field(default_factory=dict)
    sentences: list[Match] = field(default_factory=list)
    """The sentences that match best."""
    days_apart: float | None = None
    reasons: list[Reason] = field(default_factory=list)
    """What told two similar articles apart, weightiest first."""
    partly_read: list[str] = field(default_factory=list)
    """The sides, "a" and "b", of which only the start was read."""

    @property
    def reading_note(self) -> str:
        if len(self.partly_read) == 2:
            return "Only the start of each article was read."
        return "".join(f"Only the start of article {s.upper()} was read." for s in self.partly_read)

    def lines(self) -> list[tuple[str, str]]:
        """A heading and a text for each finding."""
        lines = [("Told apart by", "; ".join(map(str, self.reasons)))] if self.reasons else []
        lines += [(f"Shared {k}", ", ".join(map(str, found))) for k, found in self.shared.items()]
        lines += [(f"Differing {kind}", str(clash)) for kind, clash in self.clashes.items()]
        if self.days_apart is not None:
            unit = "day" if self.days_apart == 1 else "days"
            lines.append(("Published", f"{self.days_apart:g} {unit} apart"))
        lines += [("Best match", f"A: {s.a}\nB: {s.b}") for s in self.sentences[:1]]
        return lines + ([("Note", self.reading_note)] if self.partly_read else [])
