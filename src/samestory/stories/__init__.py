"""Groups articles into stories."""
