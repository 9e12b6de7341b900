"""A store of stories that grows as news arrives."""
