"""Find the article in a page."""
