"""One call to a language detector: CLD2, or the slower py3langid where CLD2 has no wheel."""

import re
from functools import cache

try:
    import pycld2
except ImportError:
    pycld2 = None

# ISO 639 codes that CLD2 spells otherwise.
_TO_CLD2 = {"he": "iw", "jv": "jw"}
_FROM_CLD2 = {"iw": "he", "jw": "jv", "zh-Hant": "zh", "sr-ME": "sr"}
# Little news is written in these, but headlines in their big neighbours are taken for them.
_UNLIKELY = {"sco", "an", "la", "ia", "ie", "vo", "wa", "tlh", "zzp", "un"}
# CLD2 refuses control characters, surrogates and non-characters.
_REFUSED = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufffe-\U0010ffff]")
_LEAST_PERCENT = 10
_HINT_BONUS = 20.0  # in py3langid's log-probabilities


@cache
def known_languages() -> frozenset[str]:
    if pycld2 is None:
        import py3langid

        return frozenset(code for code, _ in py3langid.rank("") if len(code) == 2) - _UNLIKELY
    codes = (code for name, code in pycld2.LANGUAGES if name in pycld2.DETECTED_LANGUAGES)
    return frozenset(_FROM_CLD2.get(c, c) for c in codes if not c.startswith("xx")) - _UNLIKELY


def detect(text: str, hint: str | None = None, surely: bool = False) -> str | None:
    """The likeliest known language, if any. With `surely`, CLD2 makes no guess."""
    if not text.isprintable():
        text = _REFUSED.sub(" ", text)
    if pycld2 is None:
        return _detect_slowly(text, hint)
    hints = {"hintLanguage": _TO_CLD2.get(hint, hint)} if hint else {}
    sure, _, languages = pycld2.detect(text, isPlainText=True, bestEffort=not surely, **hints)
    (_, first, _, _), (_, second, percent, _), _ = languages
    # For about one Russian article in 25, CLD2 puts "unknown" first and Russian second.
    code = second if first == "un" and percent >= _LEAST_PERCENT else first
    found: str = _FROM_CLD2.get(code, code)
    return found if found in known_languages() and (sure or not surely) else None


def _detect_slowly(text: str, hint: str | None) -> str | None:
    import py3langid

    # It learnt from ordinary sentences, and capitals mislead it.
    scores: dict[str, float] = dict(py3langid.rank(text.replace("İ", "i").lower()))
    best = max(
        sorted(known_languages()), key=lambda code: scores[code] + _HINT_BONUS * (code == hint)
    )
    return best if any(map(str.isalpha, text)) else None
