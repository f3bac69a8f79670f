"""Commands that look for a game."""

import notation
from notation.messages import msg, one_of, sentences
from notation.typed import closest_spelling
from pbem.mail.commands.terms import OPTIONS, go_on, is_game, read_terms
from pbem.mail.commands.verb import Needs, Verb
from pbem.play.people.accounts import BOT_NAME, checked_address
from pbem.play.refusals import BadInput
from pbem.store.play.invitations import Terms

_EXAMPLE = msg('For example, "challenge bo@example.net evoq white" invites Bo and gives you White.')
_SEEK_EXAMPLE = msg('For example, "seek evoq" waits for anyone who wants to play EVOQ!.')
_ONLY_THE_BOT = msg('Only the bot has a level, as in "challenge {bot} evoq level 1".', bot=BOT_NAME)


def read_challenge(text: str) -> tuple[str, Terms]:
    """The name or address that is challenged, and the terms."""
    words = text.split()
    if len(words) < 2:
        raise BadInput(sentences(msg("A challenge names an opponent and then a game."), _EXAMPLE))
    if is_game(words[0]) and not is_game(words[1]):
        words[:2] = words[1::-1]
    who, terms = words[0].strip("<>,"), read_terms(words[1:], _EXAMPLE)
    if terms.level and who.lower() != BOT_NAME:
        raise BadInput(_ONLY_THE_BOT)
    return checked_address(who) if "@" in who else who, terms


def _read(text: str) -> str | None:
    words = text.split()
    if words and "@" not in words[0] and words[0].lower() != BOT_NAME and not any(map(is_game, words[:2])):
        return None  # such as "Challenge accepted"
    who, terms = read_challenge(text)
    return f"{who} {terms}"


def _continues(arguments: str, line: str) -> bool:
    words = arguments.lower().split()
    if len(words) < 2:
        return not words or "@" in arguments or is_game(line.split()[0])
    return go_on(words, line)


def _read_seek(text: str) -> str | None:
    words = text.split()
    if not words:
        raise BadInput(sentences(msg("A seek names a game."), _SEEK_EXAMPLE))
    if not closest_spelling(words[0].lower(), notation.GAMES, 0.6):
        return None  # such as "Seek and you shall find"
    terms, name = read_seek(text)
    game, _, options = str(terms).partition(" ")
    return f"{game} with {name} {options}".strip() if name else str(terms)


def read_seek(text: str) -> tuple[Terms, str | None]:
    """The terms, and the one seeker who will do, if `with NAME` names any."""
    words, name = text.split(), None
    at = next((at for at, word in enumerate(words[:-1]) if at and word.lower() == "with"), None)
    if at:
        name = words[at + 1].rstrip(",")
        del words[at : at + 2]
    terms = read_terms(words, _SEEK_EXAMPLE)
    if terms.level:
        raise BadInput(_ONLY_THE_BOT)
    return terms, name


def _seek_continues(arguments: str, line: str) -> bool:
    words = arguments.lower().split()
    return not words or words[-1] == "with" or go_on(words, line)


VERBS = [
    Verb("rematch", msg("Asks for another game after one is over, with the colours swapped."), Needs.GAME),
    Verb(
        "challenge",
        msg(
            'Invites an address, a player by name, or "{bot}" to {games}.',
            bot=BOT_NAME,
            games=one_of(notation.GAMES),
        ),
        Needs.KEY,
        msg("challenge WHO GAME [OPTIONS]"),
        _read,
        continues=_continues,
        keeps_letters=True,
        details=msg("The options are {options}.", options=OPTIONS),
    ),
    Verb(
        "seek",
        msg("Waits for anyone who seeks the same."),
        Needs.KEY,
        msg("seek GAME [OPTIONS]"),
        _read_seek,
        continues=_seek_continues,
        keeps_letters=True,
    ),
    Verb("cancel", msg("Withdraws your seeks and invitations."), Needs.KEY),
]
