"""The archive's refusals, in words."""

from notation.messages import Message, msg, with_commas
from pbem.play import refusals as r
from pbem.play.archive.filters import DATES


def explain(refusal: r.Refusal) -> Message | None:
    match refusal:
        case r.BadFilter(name, choices) if choices:
            return msg("{name} must be one of: {choices}.", name=name, choices=with_commas(choices))
        case r.BadFilter(name) if name in DATES:
            return msg("{name} must be a date such as 2026-03-01.", name=name)
        case r.BadFilter(name):
            return msg("{name} must be a player's name.", name=name)
    return None
