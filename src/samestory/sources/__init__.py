"""Files, pages, feeds and archives in."""
