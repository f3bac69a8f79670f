"""From a challenge to the start of a game."""

from datetime import datetime
from random import Random

import notation
from notation import Position, Side
from pbem.play import quotas, turns
from pbem.play.refusal import Refusal
from pbem.play.turns import Change
from pbem.store import Connection, blocks, games, invitations, players
from pbem.store.games import Game
from pbem.store.invitations import Invitation, Status, Terms
from pbem.store.players import Player

# One answer for a block, a stop, a pause and a limit, so that it does not tell which.
NOT_REACHABLE = "That person cannot be invited at present."


def start_position(terms: Terms, first: Side = Side.WHITE) -> Position:
    """Raises `Refusal` if no game can start on these terms."""
    rules = notation.GAMES[terms.variant]
    if terms.fen and terms.size is not None:
        raise Refusal("Give a size or a position, not both: a position has a size of its own.")
    try:
        position = rules.from_fen(terms.fen) if terms.fen else rules.start(terms.size, first)
    except notation.PositionError as error:
        raise Refusal(str(error)) from None
    if outcome := position.outcome():
        raise Refusal(f"The game is already over in that position: {outcome.reason}.")
    return position


def invite(db: Connection, challenger: Player, address: str, terms: Terms, now: datetime) -> Invitation:
    invitee = players.by_address(db, address)
    if invitee == challenger:
        raise Refusal("You cannot challenge yourself.")
    if invitee and blocks.is_blocked(db, invitee, challenger):
        raise Refusal(NOT_REACHABLE)
    if invitee is None and not invitations.was_invited_by(db, address, challenger):
        quotas.take_new_address(db, challenger, now)
    return invitations.add(db, challenger, address, terms, now)


def accept(db: Connection, invitation: Invitation, player: Player, now: datetime, chance: Random) -> Change:
    _require_open(invitation)
    if player == invitation.challenger:
        raise Refusal("You cannot accept your own challenge.")
    colour = invitation.terms.colour or chance.choice(["white", "black"])
    pair = (invitation.challenger, player)
    white, black = pair if colour == "white" else pair[::-1]
    change = start_game(db, white, black, invitation.terms, now, chance)
    invitations.close(db, invitation, Status.ACCEPTED, change.game.id)
    return Change(change.game, (f"{player.name} accepted the challenge.", *change.events))


def decline(db: Connection, invitation: Invitation) -> None:
    _require_open(invitation)
    invitations.close(db, invitation, Status.DECLINED)


def start_game(
    db: Connection, white: Player, black: Player, terms: Terms, now: datetime, chance: Random
) -> Change:
    events, first, dice = [f"{white.name} has White and {black.name} has Black."], Side.WHITE, None
    if notation.GAMES[terms.variant].rolls_for_first_turn and not terms.fen:
        white_roll, black_roll = chance.sample(
            range(1, 7), 2
        )  # the same odds as rolling until there is no tie
        first, dice = Side(black_roll > white_roll), f"{white_roll}-{black_roll}"
        events.append(f"White rolled {white_roll} and Black rolled {black_roll}, so {first.label} starts.")
    fen = start_position(terms, first).fen()
    game = Game(
        variant=terms.variant,
        white=white,
        black=black,
        rated=terms.rated and not terms.fen,
        dice=dice,
        start_fen=fen,
        fen=fen,
        started_at=now,
        updated_at=now,
    )
    return turns.settle(db, games.add(db, game), events, now)


def _require_open(invitation: Invitation) -> None:
    if invitation.status is not Status.OPEN:
        raise Refusal(f"You have already {invitation.status} this invitation.")
