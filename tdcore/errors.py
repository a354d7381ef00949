"""The error that a user can put right."""


class InputError(ValueError):
    """Something is wrong with what was given. The message names it and says what to do."""
