"""The app's pages. Each works without scripts."""
