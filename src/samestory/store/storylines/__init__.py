"""Storylines that grow as news arrives. database/schema/5_storylines.sql has the tables."""
