"""The built-in model: a word table, term alignment and a small network."""
