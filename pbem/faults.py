"""Describes a crash for the log."""

import traceback


def without_secrets(error: BaseException) -> str:
    """Returns an error's type and traceback for the log. Its text is left out, as it may quote a key."""
    return f"{type(error).__name__}\n{''.join(traceback.format_tb(error.__traceback__))}".rstrip()
