"""The archive's refusals, and what it made of a name, in words."""

from notation.messages import Message, msg, plural, shortened, with_commas
from pbem.play import refusals as r
from pbem.play.archive.filters import DATES, FilterNeedsPlayer, NameFitsTooMany
from pbem.store.archive.selection import Named


def explain(refusal: r.Refusal) -> Message | None:
    match refusal:
        case r.BadFilter(name, choices) if choices:
            return msg("{name} must be one of: {choices}.", name=name, choices=with_commas(choices))
        case r.BadFilter(name) if name in DATES:
            return msg("{name} must be a date such as 2026-03-01.", name=name)
        case r.BadFilter("tournament" as name):
            return msg("{name} must be a tournament's number.", name=name)
        case FilterNeedsPlayer(name):
            return msg("{name} goes with a player. Give a player's name too.", name=name)
        case NameFitsTooMany(name, text):
            return msg(
                '{name} "{text}" is a part of too many names. Give more of it.',
                name=name,
                text=shortened(text),
            )
        case r.BadFilter(name):
            return msg("{name} must be a player's name.", name=name)
    return None


def whom_it_means(named: Named) -> Message | None:
    """For a text that is nobody's name as it stands. The names that it fits follow, if there are any."""
    text = shortened(named.text)
    if named.is_exact:
        return None
    if named.fits_too_many:
        return msg(
            '"{text}" is a part of too many names. Type more of it, or choose one of these:', text=text
        )
    if not named.players:
        return msg('No player has "{text}" in their name.', text=text)
    return plural(
        '"{text}" matches {count} player:', '"{text}" matches {count} players:', len(named.players), text=text
    )


def namesakes(count: int) -> Message:
    return plural(
        "{count} imported game has a player of the same name. It belongs to no account, and is left out.",
        "{count} imported games have a player of the same name. They belong to no account, and are left out.",
        count,
    )
