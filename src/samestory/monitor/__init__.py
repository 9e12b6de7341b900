"""Feeds, alerts, deliveries and briefs: what makes a store come to its user."""
