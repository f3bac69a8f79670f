"""The bot's commands: `hint`, and a `challenge` that knows the bot's name."""

from dataclasses import replace
from functools import partial

import notation
from notation.messages import msg, one_of
from pbem.features.bot import actions, opinions
from pbem.features.bot.actions import BOT_NAME
from pbem.mail.commands import matchmaking
from pbem.mail.commands.general import HELP
from pbem.mail.commands.verb import Command, Needs, Occasion, Risk, Trait, Verb
from pbem.play.actions.matchmaking import challenge_program
from pbem.play.actions.unit_of_work import UnitOfWork


def _challenge(work: UnitOfWork, command: Command) -> str | None:
    who, terms = command.value
    if who.lower() != BOT_NAME:
        return matchmaking.CHALLENGE.run(work, command)
    challenge_program(work, BOT_NAME, terms)
    return None


CHALLENGE = replace(
    matchmaking.CHALLENGE,
    summary=msg(
        'Invites an address, a player by name, or "{bot}" to {games}.',
        bot=BOT_NAME,
        games=one_of(notation.GAMES),
    ),
    run=_challenge,
    parse=partial(matchmaking.read_challenge, programs=[BOT_NAME]),
    outranks=[*matchmaking.CHALLENGE.outranks, matchmaking.REMATCH],
    is_low_risk=lambda command: command.value.who.lower() == BOT_NAME,
)
HINT = Verb(
    "hint",
    msg("Helps with a puzzle, a lesson or a game against the bot."),
    Needs.GAME,
    Risk.NONE,
    lambda work, command: actions.hint(work, opinions.game_meant(work, command)),
    forecast=lambda _: msg("Ask the computer for a hint. Nothing is played."),
    traits=Trait.LABEL,
    outranks=[HELP],
    fits=[Occasion.MAY_CONSULT, Occasion.PRACTICE],
)
