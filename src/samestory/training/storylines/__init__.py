"""Trains the network that links stories into storylines."""
