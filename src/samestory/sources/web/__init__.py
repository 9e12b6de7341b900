"""Pages, feeds and web archives: downloading them and finding the article in them."""
