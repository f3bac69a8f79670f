"""The commands about how a reader gets their mail."""

from functools import cache, partial

from babel import Locale

from notation.messages import msg, one_of
from pbem.mail.commands.verb import Needs, Verb
from pbem.messages import languages
from pbem.play.refusals import BadInput, UnknownZone
from pbem.play.time import zones


def _read_switch(verb: str, text: str) -> str | None:
    if text.lower() in ("on", "off"):
        return text.lower()
    if " " not in text:
        raise BadInput(msg('Write "{verb} on" or "{verb} off".', verb=verb))
    return None


def _read_strictly(text: str) -> str | None:
    """For a word that is also a sign-off or a heading: "Chat soon", "Links:"."""
    return text.lower() if text.lower() in ("on", "off") else None


@cache
def _names_of(code: str) -> set[str]:
    locale = Locale.parse(code)
    return {code, *((locale.get_language_name(each) or "").lower() for each in languages.available())}


def _read_language(text: str) -> str | None:
    wanted = text.lower().replace("_", "-").partition("-")[0].replace("jp", "ja")
    code = next((code for code in languages.available() if wanted in _names_of(code)), None)
    if code is None and " " not in text:
        known = one_of(f'"language {code}"' for code in languages.available())
        raise BadInput(msg("To choose a language, write {commands}.", commands=known))
    return code


def _read_zone(text: str) -> str | None:
    try:
        return zones.read(text)
    except UnknownZone:
        if len(text.split()) > 2:
            return None  # such as "Timezone trouble again, sorry"
        raise


VERBS = [
    Verb(
        "language",
        msg("Chooses the language of your mail."),
        Needs.KEY,
        msg("language en|ja"),
        _read_language,
        keeps_letters=True,
    ),
    Verb(
        "timezone",
        msg("Chooses the zone in which deadlines are given."),
        Needs.KEY,
        msg("timezone ZONE"),
        _read_zone,
    ),
    Verb(
        "digest",
        msg("Whether one mail a day brings all your boards."),
        Needs.KEY,
        msg("digest on|off"),
        partial(_read_switch, "digest"),
    ),
    Verb(
        "receipts",
        msg("Whether your own turns are acknowledged."),
        Needs.KEY,
        msg("receipts on|off"),
        partial(_read_switch, "receipts"),
    ),
    Verb(
        "chat",
        msg("Whether the words around your turns are passed on to your opponent."),
        Needs.KEY,
        msg("chat on|off"),
        _read_strictly,
    ),
    Verb(
        "links",
        msg("Whether the link in a mail can play a turn by itself."),
        Needs.KEY,
        msg("links on|off"),
        _read_strictly,
    ),
]
