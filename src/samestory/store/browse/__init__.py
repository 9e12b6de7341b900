"""Lists, counts and rows. Nothing here needs the model."""
