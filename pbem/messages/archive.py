"""The archive's refusals, and what it made of a name, in words."""

from notation.messages import Message, msg, plural, shortened, with_commas
from pbem.play import refusals as r
from pbem.play.archive.filters import DATES, FilterNeedsPlayer, NameFitsTooMany
from pbem.store.archive.listing import Named


def explain(refusal: r.Refusal) -> Message | None:
    """In English each begins with the filter, so that the command line can put `--` before it."""
    match refusal:
        case r.BadFilter(name, choices) if choices:
            # Translators: {parameter} is a word in a URL, such as "colour", and so is each choice.
            return msg("{parameter} must be one of: {choices}.", parameter=name, choices=with_commas(choices))
        case r.BadFilter(name) if name in DATES:
            # Translators: {parameter} is "since" or "until", as in a URL.
            return msg("{parameter} must be a date such as 2026-03-01.", parameter=name)
        case r.BadFilter("tournament" as name):
            # Translators: {parameter} is "tournament", as in a URL.
            return msg("{parameter} must be a tournament's number.", parameter=name)
        case FilterNeedsPlayer(name):
            # Translators: {parameter} is "outcome" or "colour", as in a URL.
            return msg("{parameter} goes with a player. Give a player's name too.", parameter=name)
        case NameFitsTooMany(name, text):
            # Translators: {parameter} is "player" or "opponent", as in a URL.
            return msg(
                '{parameter} "{text}" is a part of too many names. Give more of it.',
                parameter=name,
                text=shortened(text),
            )
        case r.BadFilter(name):
            # Translators: {parameter} is "player" or "opponent", as in a URL.
            return msg("{parameter} must be a player's name.", parameter=name)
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
