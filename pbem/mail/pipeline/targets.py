"""Which game or invitation a mail's commands are for, if not the one that the answered mail showed."""

from collections.abc import Sequence

from notation.messages import msg
from pbem.mail import keys
from pbem.mail.commands import Command, Needs
from pbem.mail.commands.reviews import REVIEW
from pbem.play.actions import following
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.game_status import GameSummary
from pbem.play.refusals import BadInput, NotYourGame
from pbem.play.time import clocks
from pbem.store.mail.keys import Scope
from pbem.store.play import games, invitations, tournaments


def acting(commands: Sequence[Command]) -> list[Command]:
    """The commands that go to the mail's one game. Others that name a game only look at it."""
    return [
        each for each in commands if each.verb.is_about_a_game and (each.verb.changes or each.game is None)
    ]


def unseen(work: UnitOfWork, address: str, commands: Sequence[Command], subject: str) -> Scope | None:
    """What they are for, if the sender was not shown it, and so must confirm. Raises `Refusal` if unclear."""
    commands, shown = acting(commands), work.game.id if work.game else None
    named = {shown if each.game is None else each.game for each in commands} - {None}
    if len(named) > 1:
        raise BadInput(msg("Your commands are for more than one game. Send a mail for each game."))
    if (number := next(iter(named), None)) is not None:
        return None if number == shown else following.summary(work, number).scope
    is_an_answer = all(each.verb.needs is Needs.OFFER for each in commands)
    if not commands or work.invitation or (is_an_answer and work.scope.is_of_a_tournament):
        return None
    if work.scope.game_id and all(each.verb is REVIEW for each in commands):
        return None  # a watcher's
    if work.scope.game_id:
        raise NotYourGame(work.scope.game_id)
    if work.scope.boards:
        shown_games = [following.summary(work, board.game_id) for board in work.scope.boards]
        fitting = [each for each in shown_games if all(_is_called_for(command, each) for command in commands)]
        if len(fitting) == 1:
            return fitting[0].scope
        raise BadInput(
            msg(
                "The mail that you answered shows several games. "
                "Answer it again, and start each line with its "
                'game, as in "game {number}:".',
                number=work.scope.boards[0].game_id,
            )
        )
    looks_back = all(each.verb.name in ("review", "rematch") for each in commands)
    if looks_back and work.known_player and (last := games.last_finished(work.db, work.known_player)):
        return following.summary(work, last).scope
    running = (
        keys.games_for_subject(games.running(work.db, work.known_player), subject)
        if work.known_player
        else []
    )
    if is_an_answer:
        waiting = [Scope(invitation_id=number) for number in invitations.open_ids(work.db, address)]
        offers = [game for game in running if game.offer_for(game.side_of(work.player))]
        waiting += [following.summary(work, game.id).scope for game in offers]
        return _only_question(waiting or _inviting_tournaments(work, address))
    if len(running) != 1:
        raise BadInput(
            msg(
                "Your mail does not show which running game it is for. "
                "Reply to the newest mail of that game, or "
                'name it, as in "status 12" or "game 12: resign". '
                'To list your games, reply with the word "games".'
            )
        )
    return following.summary(work, running[0].id).scope


def _is_called_for(command: Command, shown: GameSummary) -> bool:
    """Whether the game's part of a digest tells its reader to reply with this."""
    game = shown.game
    if command.verb.name == "claim":
        is_out_of_time = shown.clock is not None and shown.clock.left <= clocks.NO_TIME
        return game.is_running and game.is_soft and is_out_of_time and not shown.waits_for_reader
    return (
        command.verb.needs is Needs.OFFER and shown.reader is not None and bool(game.offer_for(shown.reader))
    )


def _inviting_tournaments(work: UnitOfWork, address: str) -> list[Scope]:
    """Such an invitation stands for as long as anyone can join, so it gives way to any other question."""
    entered = (
        {each.id for each in tournaments.entered_by(work.db, work.known_player)} if work.known_player else ()
    )
    return [
        Scope(tournament_id=each) for each in tournaments.inviting(work.db, address) if each not in entered
    ]


def _only_question(waiting: list[Scope]) -> Scope:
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
