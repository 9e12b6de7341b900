"""Names in other scripts with their English spellings, from Wikidata and DBpedia."""

import gzip
import re
from collections.abc import Iterator
from pathlib import Path

from samestory.training.fast.alphabet import fold, is_entry, script_of

# Shorter spellings than these occur by chance, inside other words or as words of their own.
_SHORTEST = {"CJK": 3, "HANGUL": 3, "KATAKANA": 3}
_SHORTEST_IN_OTHER_SCRIPTS = 4
_BETWEEN_PARTS = re.compile("[ ·・=＝]")
_ASIDE = re.compile(r"\s*[(（,].*")


def read_translated_names(folder: Path) -> Iterator[tuple[str, str]]:
    """Folded pairs. A name whose parts line up gives a pair for each part."""
    for path in sorted(folder.glob("names-*.tsv.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            for line in lines:
                _, foreign, english = (
                    _ASIDE.sub("", cell) for cell in line.rstrip("\n").split("\t")
                )
                parts = _BETWEEN_PARTS.split(foreign), english.split()
                lined_up = len(parts[0]) == len(parts[1])
                for name, spelling in (
                    zip(*parts, strict=True) if lined_up else [(foreign, english)]
                ):
                    script = script_of(name[0]) if name else "LATIN"
                    is_long = len(name) >= _SHORTEST.get(script, _SHORTEST_IN_OTHER_SCRIPTS)
                    if script != "LATIN" and is_long and is_entry(name, 1):
                        yield fold(name), fold(spelling)
