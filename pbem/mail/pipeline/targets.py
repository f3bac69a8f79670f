"""Finds the game or invitation that a mail's commands are for, where the answered mail did not show it."""

from collections.abc import Sequence

from notation.messages import msg
from pbem.mail import keys
from pbem.mail.commands import Command, Needs
from pbem.mail.commands.turns import CLAIM
from pbem.mail.commands.verb import Trait
from pbem.mail.feature import Repertoire
from pbem.play.actions import following
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.clocks import clocks
from pbem.play.events import BadInput
from pbem.play.games import games
from pbem.play.games.refusals import NotYourGame
from pbem.play.matchmaking import invitations
from pbem.play.notices.game_status import GameSummary
from pbem.play.queues.keys import Scope, ShownBoard


def acting(commands: Sequence[Command]) -> list[Command]:
    """Returns the commands that are for the mail's one game, without those that only look at a named one."""
    return [
        each for each in commands if each.verb.is_about_a_game and (each.verb.changes or each.game is None)
    ]


def unseen(
    work: UnitOfWork, repertoire: Repertoire, commands: Sequence[Command], subject: str
) -> Scope | None:
    """Returns what commands are for if the sender was not shown it, and so must confirm. None if they were.

    Raises `Refusal` if that is unclear.
    """
    commands, shown = acting(commands), work.game.id if work.game else None
    named = {shown if each.game is None else each.game for each in commands} - {None}
    if len(named) > 1:
        raise BadInput(msg("Your commands are for more than one game. Send a mail for each game."))
    if (number := next(iter(named), None)) is not None:
        return None if number == shown else following.summary(work, number).scope
    if not commands or work.invitation or (_are_answers(commands) and work.scope.is_only_a_topic):
        return None
    if work.scope.game_id and all(each.verb.has(Trait.FOR_WATCHERS) for each in commands):
        return None
    if work.scope.game_id:
        raise NotYourGame(work.scope.game_id)
    if work.scope.boards:
        return _among_several(work, work.scope.boards, commands)
    return _with_no_game_shown(work, repertoire, commands, subject)


def _are_answers(commands: Sequence[Command]) -> bool:
    return all(each.verb.needs is Needs.OFFER for each in commands)


def _among_several(work: UnitOfWork, boards: Sequence[ShownBoard], commands: Sequence[Command]) -> Scope:
    """Returns the only one of several games whose part of the mail told its reader to send these commands."""
    shown = [following.summary(work, board.game_id) for board in boards]
    fitting = [each for each in shown if all(_is_called_for(command, each) for command in commands)]
    if len(fitting) != 1:
        raise BadInput(
            msg(
                "The mail that you answered shows several games. "
                'Answer it again, and start each line with its game, as in "game {number}:".',
                number=boards[0].game_id,
            )
        )
    return fitting[0].scope


def _with_no_game_shown(
    work: UnitOfWork, repertoire: Repertoire, commands: Sequence[Command], subject: str
) -> Scope:
    """Returns the only game, offer or invitation of the sender's that the commands can be for."""
    player = work.known_player
    looks_back = all(each.verb.has(Trait.FOR_LAST_GAME) for each in commands)
    if looks_back and player and (last := games.last_finished(work.db, player)):
        return following.summary(work, last).scope
    running = keys.games_for_subject(games.running(work.db, player), subject) if player else []
    if _are_answers(commands):
        waiting = [Scope(invitation_id=number) for number in invitations.open_ids(work.db, work.address)]
        offers = [game for game in running if game.offer_for(game.side_of(work.player))]
        waiting += [following.summary(work, game.id).scope for game in offers]
        # An invitation to a topic may stand for long, so it gives way to any other question.
        topics = (topic for handler in repertoire.topics.values() for topic in handler.open_invitations(work))
        return _only_question(waiting or [Scope(topic=topic) for topic in topics])
    if len(running) != 1:
        raise BadInput(
            msg(
                "Your mail does not show which running game it is for. Reply to the newest mail of that "
                "game, "
                'or name it, as in "status 12" or "game 12: resign". '
                'To list your games, reply with the word "games".'
            )
        )
    return following.summary(work, running[0].id).scope


def _is_called_for(command: Command, shown: GameSummary) -> bool:
    """Whether the game's part of a mail about several tells its reader to reply with this."""
    game = shown.game
    if command.verb is CLAIM:
        is_out_of_time = shown.clock is not None and shown.clock.left <= clocks.NO_TIME
        return game.is_running and game.is_soft and is_out_of_time and not shown.waits_for_reader
    return (
        command.verb.needs is Needs.OFFER and shown.reader is not None and bool(game.offer_for(shown.reader))
    )


def _only_question(waiting: list[Scope]) -> Scope:
    """Returns the only invitation or offer that waits. Refuses if there is none, or more than one."""
    if not waiting:
        raise BadInput(msg("No invitation and no offer waits for an answer from this address."))
    if len(waiting) > 1:
        raise BadInput(
            msg(
                "You have several invitations or offers. To answer one, reply to the mail that brought it, "
                'or name its game, as in "accept 12".'
            )
        )
    return waiting[0]
