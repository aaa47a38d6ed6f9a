"""The one error that is the user's to fix."""


class InputError(ValueError):
    """Bad input or options. The command line prints the message as one line, with no traceback."""
