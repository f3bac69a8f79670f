"""Checks mail addresses, and tells which spellings reach the same mailbox."""

import re

import email_validator

# The server may run on a private network, under a name such as localhost or games.local.
email_validator.SPECIAL_USE_DOMAIN_NAMES.clear()

# Japanese carriers gave out addresses such as `a..b@` and `a.@`, which are valid only in quotes.
_STRAY_DOT = re.compile(r"(?<=.)\.(?=\.|$)")
_GMAIL = ("gmail.com", "googlemail.com")


def valid_address(text: str, *, is_public: bool = False) -> str | None:
    """Returns an address with its domain in lower-case ASCII, or None if it is invalid or unsafe in a header.

    With `is_public` the domain must be one that could be on the internet, which `bo@gmail` is not.
    """
    if "=?" in text:  # mail software would read this as an encoded word
        return None
    local, _, domain = text.rpartition("@")
    local = local[1:-1] if len(local) > 2 and local[0] == local[-1] == '"' else local
    try:
        checked = email_validator.validate_email(
            f"{_STRAY_DOT.sub('_', local)}@{domain}",
            allow_smtputf8=False,
            check_deliverability=False,
            globally_deliverable=is_public,
        )
    except email_validator.EmailNotValidError:
        return None
    return f"{local}@{checked.ascii_domain}"


def as_sent(address: str) -> str:
    """Returns an address as headers and SMTP need it: with its local part quoted if that has stray dots."""
    local, _, domain = address.rpartition("@")
    return f'"{local}"@{domain}' if _STRAY_DOT.search(local) else address


def mailbox_of(address: str) -> str:
    """Returns an address in its canonical form: lower case, and at Gmail without dots or a `+suffix`."""
    local, _, domain = address.lower().rpartition("@")
    if domain in _GMAIL:
        return f"{local.partition('+')[0].replace('.', '')}@{_GMAIL[0]}"
    return address.lower()


def without_suffix(address: str) -> str:
    """Returns the canonical address without any `+suffix`, so that `bo+1@` and `bo+2@` share their quotas."""
    local, _, domain = mailbox_of(address).rpartition("@")
    return f"{local.partition('+')[0]}@{domain}"


def is_same_mailbox(address: str, own_address: str) -> bool:
    """Returns whether an address is `own_address`, with or without a `+suffix`."""
    local, _, domain = address.lower().rpartition("@")
    own_local, _, own_domain = own_address.lower().rpartition("@")
    return domain == own_domain and (local == own_local or local.startswith(f"{own_local}+"))
