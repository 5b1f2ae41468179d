"""The one error that is the user's to mend."""


class InputError(Exception):
    """Bad input or configuration. The message names the place, the cause and, where known, the fix."""
