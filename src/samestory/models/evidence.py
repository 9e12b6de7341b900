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
class Evidence:
    shared: dict[str, list[Match]] = field(default_factory=dict)
    """By kind (see `KINDS`), weightiest first. Kinds with nothing to show are left out."""
    clashes: dict[str, Clash] = field(default_factory=dict)
    sentences: list[Match] = field(default_factory=list)
    """The sentences that match best."""
    days_apart: float | None = None

    def lines(self) -> list[tuple[str, str]]:
        """A heading and a text for each finding."""
        lines = [(f"Shared {k}", ", ".join(map(str, found))) for k, found in self.shared.items()]
        lines += [(f"Differing {kind}", str(clash)) for kind, clash in self.clashes.items()]
        if self.days_apart is not None:
            unit = "day" if self.days_apart == 1 else "days"
            lines.append(("Published", f"{self.days_apart:g} {unit} apart"))
        return lines + [("Best match", f"A: {s.a}\nB: {s.b}") for s in self.sentences[:1]]
