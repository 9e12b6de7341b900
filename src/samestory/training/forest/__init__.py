"""Trains the TMA system and redoes its paper's tables."""
