"""Alerts: they fire in the transaction that adds an article."""
