"""Fits the classifier that tells a website's notices from news."""
