"""Describes a crash for the log."""

import traceback


def without_secrets(error: BaseException) -> str:
    """The error's type and where it was raised. Its text is left out, as it may quote a key or an address."""
    return f"{type(error).__name__}\n{''.join(traceback.format_tb(error.__traceback__))}".rstrip()
