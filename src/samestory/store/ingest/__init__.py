"""Articles into a store and out again: imports, versions, placing, removing."""
