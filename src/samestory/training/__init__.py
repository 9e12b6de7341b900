"""Recipes that make a model folder."""
