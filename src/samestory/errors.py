"""Errors whose message is written for the user."""


class SamestoryError(Exception):
    """The job could not be done. The message is a sentence that names the place and the cause."""


class InputError(SamestoryError, ValueError):
    """The user's input cannot be read as it is."""


class MissingExtraError(SamestoryError, ImportError):
    """A feature needs packages that the basic installation leaves out."""


class StoreError(SamestoryError):
    """A store cannot be opened, read or written."""


class NotFoundError(InputError, LookupError):
    """A store has no story, article, review item or decision with that id."""


class ConflictError(InputError):
    """A decision was about a state of the store that has changed since."""


class MissingModelError(StoreError):
    """A store's model cannot be loaded, as when its folder has moved."""
