"""Detect an article's language."""

from samestory.article import Article


def detect_language(article: Article) -> str | None:
    """The ISO 639 code of the article's language, or None where there is nothing to tell by."""
    import py3langid

    sample = f"{article.title} {article.description[:300]} {article.text[:1000]}".strip()
    return str(py3langid.classify(sample.lower())[0]) if sample else article.lang
