"""The ways in which one download fails. They become a `problem`, and never end a run."""

PRIVATE_ADDRESS = "it leads to a private address"


class DownloadError(Exception):
    """The message is the reason, as a clause: `HTTP 404 Not Found`."""


class UnreachableError(DownloadError):
    """The site is down or busy, and may be back later."""


class NoAnswerError(UnreachableError):
    """The connection was refused, or closed without an answer."""


class UnchangedError(DownloadError):
    """The answer to a conditional request: it is as it was the last time."""


class RefusedError(DownloadError):
    """The URL is not to be fetched at all, not from an archive either."""
