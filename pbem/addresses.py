"""Which mail addresses we accept."""

import re

_ATOM = r"[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+"
_LABEL = r"[A-Za-z0-9](?:[A-Za-z0-9-]*[A-Za-z0-9])?"
_ADDRESS = re.compile(rf"{_ATOM}(?:\.{_ATOM})*@{_LABEL}(?:\.{_LABEL})*")


def valid_address(text: str) -> str | None:
    """The address with its domain in lower-case ASCII, or None if it is not safe in a header."""
    local, _, domain = text.rpartition("@")
    if len(text) > 254 or len(local) > 64 or "=?" in local:
        return None
    try:
        address = f"{local}@{domain.encode('idna').decode().lower()}"
    except UnicodeError:
        return None
    return address if _ADDRESS.fullmatch(address) else None


def is_same_mailbox(address: str, own_address: str) -> bool:
    """Whether an address is `own_address`, with or without a `+suffix`."""
    local, _, domain = address.lower().rpartition("@")
    own_local, _, own_domain = own_address.lower().rpartition("@")
    return domain == own_domain and (local == own_local or local.startswith(f"{own_local}+"))
