"""The recipe of the accurate model."""
