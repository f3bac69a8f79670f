"""What happens in a running game: turns, passes, reverts and its end."""

from dataclasses import dataclass, replace
from datetime import datetime

from notation import IllegalTurnError, Turn, TurnError
from pbem.play import archive
from pbem.play.refusal import Refusal
from pbem.store import Connection, games
from pbem.store.games import Game, Status
from pbem.store.players import Player


@dataclass(frozen=True)
class Change:
    """A game after something happened, and what both players are told of it."""

    game: Game
    events: tuple[str, ...]


def read_turn(game: Game, player: Player, text: str) -> Turn:
    """The turn that a text means, if the player may play it now."""
    _require_running(game)
    if game.to_move != player:
        raise Refusal(f"It is {game.to_move.name}'s turn. You will get a mail when it is yours.")
    try:
        turn = game.position.parse(text)
    except TurnError as error:
        allowed = [meant for meant in error.suggestions if meant not in barred_now(game)]
        raise Refusal(str(type(error)(error.text, error.reason, allowed))) from None
    if str(turn) in barred_now(game):
        raise Refusal(str(IllegalTurnError(turn, "it was reverted, so you must choose another turn.")))
    return turn


def barred_now(game: Game) -> tuple[str, ...]:
    """The turns that the side to move may not choose."""
    return () if game.revertible else game.barred


def play(
    db: Connection, game: Game, player: Player, text: str, now: datetime, key_id: int | None = None
) -> Change:
    turn = read_turn(game, player, text)
    game = replace(_after(db, game, turn, now), last_turn_key=key_id)
    return settle(db, game, [f"{player.name} played {turn}."], now)


def revert(db: Connection, game: Game, player: Player, now: datetime) -> Change:
    _require_running(game)
    if not game.revertible or game.to_move != player:
        raise Refusal(
            "There is nothing for you to revert. Only a repetition that your opponent has just played can be "
            "reverted, and the mail that brings it says so."
        )
    *standing, reverted = games.turns_of(db, game)
    positions = list(archive.replay(game, standing).positions())
    games.remove_last_turn(db, game)
    game = replace(
        _revised(game, now),
        previous_fen=positions[-2].fen() if standing else None,
        fen=positions[-1].fen(),
        ply=len(standing),
        barred=(*game.barred, reverted),
    )
    games.save(db, game)
    return Change(
        game,
        (f"{player.name} reverted {reverted}, a repetition. {game.to_move.name} must choose another turn.",),
    )


def resign(db: Connection, game: Game, player: Player, now: datetime) -> Change:
    _require_running(game)
    side = game.side_of(player)
    has_moved = game.ply >= (1 if game.start.side is side else 2)
    if has_moved:
        game = _ended(game, side.other.wins, archive.RESIGNATION, now)
    else:
        game = replace(_ended(game, "*", archive.CANCELLED, now), status=Status.CANCELLED, rated=False)
    games.save(db, game)
    return Change(
        game, (f"{player.name} resigned." if has_moved else f"{player.name} withdrew before playing a turn.",)
    )


def settle(db: Connection, game: Game, events: list[str], now: datetime) -> Change:
    """Do what follows by itself (a win, a forced pass, the draw after two), and save the game."""
    while game.is_running:
        if outcome := game.position.outcome():
            game = _ended(game, outcome.winner.wins, archive.ON_THE_BOARD, now)
        elif games.last_turns(db, game, 2) == ["pass", "pass"]:
            game = _ended(game, "1/2-1/2", archive.TWO_PASSES, now)
        # A pass would take away the player's chance to revert.
        elif not game.revertible and (forced := game.position.forced_pass()):
            events.append(f"{game.to_move.name} had no legal turn and passed.")
            game = _after(db, game, forced, now)
        else:
            break
    games.save(db, game)
    return Change(game, tuple(events))


def _after(db: Connection, game: Game, turn: Turn, now: datetime) -> Game:
    position = game.position
    barred = barred_now(game)
    revertible = position.may_revert(turn, games.played_from(db, game, position), barred)
    games.add_turn(db, game, str(turn), now)
    return replace(
        _revised(game, now),
        previous_fen=game.fen,
        fen=position.play(turn).fen(),
        ply=game.ply + 1,
        revertible=revertible,
        barred=barred if revertible else (),
    )


def _ended(game: Game, result: str, termination: str, now: datetime) -> Game:
    return replace(
        _revised(game, now), status=Status.FINISHED, result=result, termination=termination, barred=()
    )


def _revised(game: Game, now: datetime) -> Game:
    return replace(game, revision=game.revision + 1, last_turn_key=None, revertible=False, updated_at=now)


def _require_running(game: Game) -> None:
    if not game.is_running:
        raise Refusal(f"Game {game.id} is over.")
