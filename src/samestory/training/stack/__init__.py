"""Trains Polimi's system."""
