"""What a newcomer is told: the welcome, and `help`."""

from collections.abc import Sequence

import notation
from notation.messages import Message, all_of, msg, verbatim
from pbem.messages.report import ReadyReply, Report, Table

Rows = Sequence[tuple[Message, Message]]

_FIRST_GAME = next(iter(notation.GAMES))


def _titles() -> Message:
    return all_of(game.title for game in notation.GAMES.values())


def welcome() -> Report:
    ways = [
        (msg("To play the computer now"), verbatim(f"challenge bot {_FIRST_GAME}")),
        (msg("To learn in a few lessons"), verbatim(f"learn {_FIRST_GAME}")),
        (msg("To invite a friend"), verbatim(f"challenge friend@example.net {_FIRST_GAME}")),
        (msg("To read how a game goes"), verbatim(f"rules {_FIRST_GAME}")),
    ]
    told = msg(
        "Here you play the board games {games} by email: press Reply, and type your move.", games=_titles()
    )
    return Report(
        [told],
        msg("Welcome"),
        [Table(msg("Reply with one of these"), ways)],
        button=ReadyReply(msg("Play the bot"), f"challenge bot {_FIRST_GAME}"),
    )


def help_(in_a_game: Rows, anywhere: Rows) -> Report:
    """The rows give each command's usage and what it does."""
    first = [
        (msg("1. Make a move"), msg("Reply to the game's newest mail with your turn, or tap its button.")),
        (
            msg("2. Start a game"),
            msg(
                'Send "challenge bot {game}" to play the computer, or put a friend\'s address in place of '
                "the bot.",
                game=_FIRST_GAME,
            ),
        ),
        (
            msg("3. Learn to play"),
            msg(
                'Send "learn {game}" for a few short lessons, or "rules {game}" for the rules.',
                game=_FIRST_GAME,
            ),
        ),
        (msg("4. Find your games"), msg('Send "games" for a list, with the nearest deadline first.')),
        (
            msg("5. Take a break"),
            msg(
                '"vacation 7" stops your clocks for a week, "digest on" makes it one mail a day, and "stop" '
                "ends all mail."
            ),
        ),
    ]
    return Report(
        [],
        msg("How to play by email"),
        [
            Table(msg("To begin with"), first),
            Table(msg("In a reply to a game's mail"), in_a_game),
            Table(msg("Other commands"), anywhere),
        ],
        headline=msg("Five things to know"),
        small_print=[
            msg("You can play {games} here with nothing but email.", games=_titles()),
            msg("Put each command on a line of its own. Letter case does not matter."),
            msg('In any other mail, a command can name its game, as in "game 12: resign".'),
        ],
    )


def in_this_language(code: str, challenger: str | None) -> Message:
    """Said in a language that the rest of the mail is not in."""
    if challenger is None:
        # Translators: name your own language.
        return msg('To get your mail in English, reply "language {code}".', code=code)
    # Translators: name your own language.
    return msg(
        '{name} invites you to a board game. To read this in English, reply "language {code}".',
        name=challenger,
        code=code,
    )


def whom_to_ask(club: str, address: str) -> Message:
    return msg("To ask a person at {club}, write to {address}.", club=club, address=address)
