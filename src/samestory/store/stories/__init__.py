"""Which articles a story has, and what is kept about it."""
