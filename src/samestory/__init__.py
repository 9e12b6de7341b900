"""Tell whether news articles, in any languages, report the same story."""
