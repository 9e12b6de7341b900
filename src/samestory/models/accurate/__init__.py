"""The accurate model: a multilingual transformer with a small adapter, beside the fast model."""
