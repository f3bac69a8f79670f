"""Which mail addresses we accept."""

import re

import email_validator

# The server may run on a private network, under a name such as localhost or games.local.
email_validator.SPECIAL_USE_DOMAIN_NAMES.clear()

# Japanese carriers gave out addresses such as `a..b@` and `a.@`, which are valid only in quotes.
_STRAY_DOT = re.compile(r"(?<=.)\.(?=\.|$)")
_GMAIL = ("gmail.com", "googlemail.com")


def valid_address(text: str, *, is_public: bool = False) -> str | None:
    """The address with its domain in lower-case ASCII, or None if it is not safe in a header.

    A public address also has a domain that could be on the internet, which `bo@gmail` has not.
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
    """As a header and SMTP need it: in quotes, if it has stray dots."""
    local, _, domain = address.rpartition("@")
    return f'"{local}"@{domain}' if _STRAY_DOT.search(local) else address


def mailbox_of(address: str) -> str:
    """The same for all spellings that are known to reach one mailbox: any letter case, and Gmail's."""
    local, _, domain = address.lower().rpartition("@")
    if domain in _GMAIL:
        return f"{local.partition('+')[0].replace('.', '')}@{_GMAIL[0]}"
    return address.lower()


def without_suffix(address: str) -> str:
    """`bo+1@` and `bo+2@` are probably one person, and share their limits."""
    local, _, domain = mailbox_of(address).rpartition("@")
    return f"{local.partition('+')[0]}@{domain}"


def is_same_mailbox(address: str, own_address: str) -> bool:
    """Whether an address is `own_address`, with or without a `+suffix`."""
    local, _, domain = address.lower().rpartition("@")
    own_local, _, own_domain = own_address.lower().rpartition("@")
    return domain == own_domain and (local == own_local or local.startswith(f"{own_local}+"))
