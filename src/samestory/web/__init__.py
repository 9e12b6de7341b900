"""The web app, its HTTP API, and the HTML report."""
