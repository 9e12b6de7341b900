"""Detect an article's language."""

from functools import cache
from typing import Any

from samestory.article import Article
from samestory.errors import SamestoryError

# Dialects, creoles and old languages in which little news is written. Left in, they would take
# short headlines from their big neighbours.
_RARE = "ace an ary arz bcl crh ext gcf gcr gom grc guw hbo la lij ltg pcm sa sdh uzs vec vo wa wuu"
_WIDESPREAD = "ar de en es fa fr hi id it ja ko nl pl pt ru tr uk vi zh"
# In the detector's log-probability units.
_WIDESPREAD_BONUS = 4.0
_ENGLISH_BONUS = 12.0  # a headline full of names gives the detector little else to go by
_HINT_BONUS = 20.0
_SAMPLE = 600


@cache
def _detector() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    try:
        detector = LanguageIdentifier.from_model_file(MODEL_FILE)
    except OSError as error:  # it unpacks itself into a temporary file
        raise SamestoryError(
            f"The language detector needs 100 MB in the temporary folder: {error.strerror}."
        ) from error
    detector.set_languages(set(detector.labels) - {"zxx", *_RARE.split()})
    return detector


def detect_language(article: Article) -> str | None:
    """The ISO 639 code of the article's language; None where there are no words and no hint.

    The hint in `lang` holds unless the text clearly disagrees.
    """
    hint = (article.lang or "").replace("_", "-").partition("-")[0].lower() or None
    parts = (article.title, article.text[:_SAMPLE] or article.description[:_SAMPLE])
    # The detector learnt from ordinary sentences, and capitals mislead it.
    sample = " ".join(parts).replace("İ", "i").lower()
    if not any(map(str.isalpha, sample)):
        return hint
    scores: dict[str, float] = dict(_detector().rank(f" {sample} "))
    widespread = _WIDESPREAD.split()
    for language in widespread:
        scores[language] += _WIDESPREAD_BONUS
    if hint is None and sample.isascii():
        scores["en"] += _ENGLISH_BONUS
    if hint in scores:
        scores[hint] += _HINT_BONUS
    best = max(scores, key=scores.__getitem__)
    # The detector takes a language that it does not know for some neighbour.
    unknown_hint = hint and hint not in scores and hint.isalpha() and len(hint) == 2
    return hint if unknown_hint and best not in widespread else best
