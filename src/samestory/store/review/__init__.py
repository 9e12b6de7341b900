"""The review queue and people's decisions."""
