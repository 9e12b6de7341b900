"""Files, pages, feeds and archives in; tables out."""
