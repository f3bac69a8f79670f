"""Says whom a mail server's refusal blames, whether it came as an SMTP reply or inside a bounce.

There is one rule. A refusal is final only if it is a 5xx that clearly blames the recipient or the size.
Any other, in whatever words, may be our own trouble, and the mail is sent again.
"""

import re
from enum import Enum

from pbem.play.queues import keys


class Blame(Enum):
    """Whose fault it is that a mail was refused."""

    RECIPIENT = "recipient"  # an unknown, disabled or full mailbox, or a domain that takes no mail
    SIZE = "size"
    THIS_MAIL = "this mail"  # put off or unclear; other mail may still get through
    RELAY = "relay"  # the connection, TLS, the login, our address or our quota; no mail will get through

    @property
    def is_final(self) -> bool:
        """Whether sending the mail again could not help."""
        return self in (Blame.RECIPIENT, Blame.SIZE)


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_LONGEST_READ = 2000
_ADDRESS = re.compile(r"[^\s@<>()]{1,100}@[^\s@<>(),;]+")
_REPLY_CODE = re.compile(r"(?<![\w.=/+-])[45][0-5]\d(?=[\s:-]|$)")
_STATUS = re.compile(r"(?<![\w.])[45]\.[1-7]\.\d{1,3}(?!\.?\d)")  # RFC 3463, in which X.0.0 says nothing

_RECIPIENT_STATUSES = {"5.1.1", "5.1.2", "5.1.3", "5.1.6", "5.1.10", "5.2.1", "5.2.2"}
_SIZE_STATUSES = {"5.2.3", "5.3.4"}
_WHO = r"(?:user|recipient|mail ?box|address|addressee|domain)(?: ?name)?"
_BLAMES_RECIPIENT = _any_of(
    rf"\b(?:unknown|invalid|no such|bad|non-?existent|unrouteable|disabled|inactive) "
    rf"(?:\w+ )?{_WHO}\b(?! error)",
    rf"\b{_WHO}\W+(?:(?:address|is|was|has been)\W+)*"
    r"(?:unknown|not (?:found|known)|disabled|(?:does ?n[o']t|no longer) exist|could ?n[o']t be found)",
    r"\b(?:mail ?box|recipient)\W+(?:(?:address|is|was|has been)\W+)*(?:suspended|inactive|deactivated)",
    r"\b(?:mail ?(?:box|folder)|inbox|user)\W+(?:(?:address|is)\W+)*(?:full|over ?quota)",
    r"\bmailbox (?:quota|size limit) exceeded|\bhost (?:unknown|not found)",
    r"\baccount that you tried to reach\b|\buser doesn't have a\b|\bno (?:such )?mailbox\b|\bnull MX\b",
)
# Servers say this of a refusal by policy too, so it takes a status that is not 5.7.x to tell them apart.
_TURNS_RECIPIENT_AWAY = _any_of(
    r"\bmail ?box\W+(?:(?:address|is)\W+)*(?:unavailable|not available)",
    r"\brecipients?\W+(?:address(?:es)?\W+)*rejected",
)
# Under a 5.7.x status, which is about rights, a "disabled user" is as likely to be our own account.
_NAMES_RECIPIENT = _any_of(
    r"recipient|addressee|mail ?box|\b(?:no such|unknown) user|\buser (?:unknown|not found)"
)
_BLAMES_SIZE = _any_of(
    r"\b(?:message|mail)(?: (?:is|size|file))* too (?:large|big)",
    r"\bmessage (?:size|length) exceeds|\bexceeds? (?:\w+ ){0,3}message size|\bmessage size limit",
)
# These cast doubt on a verdict: "Sender address rejected: User unknown" is about our address.
_MENTIONS_US = _any_of(
    r"\b(?:sender|from:|return.path)\W+(?:address|domain|verif|is\b|unknown|rejected|mailbox)",
    r"\b(?:unknown|invalid|bad|of) sender|\bsender's|\bMAIL FROM\b|\b5\.1\.[78]\b",
    r"\bfrom (?:address|domain|header)|\bsending\b|\boutgoing\b|\b(?:to|not) send\b|\bcannot send\b",
    r"\binvalid domain\b",
    r"submission|\bat a rate\b|\b(?:SPF|DKIM|DMARC|PTR|HELO|EHLO)\b|\breverse\b|\bclient host\b",
    r"\bauth(?:enticat\w+)?\b|\bpassword\b|\byour (?:domain|host|IP|account|mailbox)",
    r"spam|\bbl[ao]ck ?list|\bblocked\b|\bpolicy\b|\breputation\b|\b5\.7\.2[0-7]\b",
)
# This only spares the relay from being offered every other mail. Both kinds of our trouble are retried.
_CONCERNS_ALL_MAIL = _any_of(
    r"^(?:421|53[0458])\b|\b[45]\.(?:1\.[78]|4\.5|7\.8)\b",
    r"quota|\b(?:daily|hourly|sending|rate) (?:\w+ )?limit|throttl|too many (?:messages|mails|emails)",
    r"\bauth(?:entication)? (?:is )?required|\brelay(?:ing| access)? (?:denied|not)|\bsender address\b",
)


def blame_for(refusal: str) -> Blame:
    """Returns whom a refusal such as `550 5.1.1 User unknown` blames. With no code, it counts as a 5xx."""
    text = _ADDRESS.sub("address", " ".join(refusal[:_LONGEST_READ].split()))
    statuses = _STATUS.findall(text)
    is_temporary = any(code.startswith("4") for code in [*_REPLY_CODE.findall(text)[:1], *statuses])
    is_about_rights = any(status.startswith("5.7.") for status in statuses)
    concerns_all = _CONCERNS_ALL_MAIL.search(text)
    if not _MENTIONS_US.search(text) and not text.startswith("421"):
        if _SIZE_STATUSES.intersection(statuses) or _BLAMES_SIZE.search(text):
            return Blame.THIS_MAIL if is_temporary else Blame.SIZE
        if (
            _RECIPIENT_STATUSES.intersection(statuses)
            or "4.2.2" in statuses
            or (_BLAMES_RECIPIENT.search(text) and (not is_about_rights or _NAMES_RECIPIENT.search(text)))
            or (_TURNS_RECIPIENT_AWAY.search(text) and statuses and not (is_about_rights or concerns_all))
        ):
            return Blame.THIS_MAIL if is_temporary else Blame.RECIPIENT
    return Blame.RELAY if concerns_all else Blame.THIS_MAIL


def tidied(words: str, password: str = "") -> str:
    """Returns a server's reply as one printable line, without the password if it has repeated that."""
    words = words.replace(password, "PASSWORD") if password else words
    return " ".join("".join(letter if letter.isprintable() else " " for letter in words).split())


def masked(words: str) -> str:
    """Returns a server's reply without addresses and keys, for the log."""
    return keys.masked(_ADDRESS.sub("ADDRESS", words))
