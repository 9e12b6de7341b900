"""The word index, the vector index and searching."""
