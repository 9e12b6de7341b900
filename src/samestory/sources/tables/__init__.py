"""Tables in: their rows, columns and dates."""
