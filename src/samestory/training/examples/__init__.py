"""The pairs that the built-in models learn from: rated ones, and ones drawn from corpora."""
