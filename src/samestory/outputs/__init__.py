"""Tables out: one writer for each format."""
