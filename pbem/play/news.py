"""The notices that games and invitations cause."""

from collections.abc import Iterable
from datetime import datetime

import notation
from pbem.play import archive, challenges, notices
from pbem.play.notices import Kind, Notice, Table
from pbem.store import Connection, games, players
from pbem.store.games import Game
from pbem.store.invitations import Invitation
from pbem.store.keys import Scope
from pbem.store.players import Player


def kind_for(game: Game, player: Player) -> Kind:
    if not game.is_running:
        return Kind.FINISHED
    return Kind.TURN if game.to_move == player else Kind.RECEIPT


def show_game(db: Connection, notice: Notice, game: Game, player: Player) -> Scope:
    """Put a game's present state in a notice, and return what a reply to it may act on."""
    notice.subject = f"{game.rules.title} game {game.id}: {game.white.name} vs {game.black.name}"
    notice.game, notice.turns, notice.viewer = game, games.turns_of(db, game), game.side_of(player)
    return Scope(game_id=game.id, revision=game.revision)


def tell_of_game(db: Connection, player: Player, game: Game, events: Iterable[str], now: datetime) -> None:
    notice = Notice(kind_for(game, player), paragraphs=list(events))
    tell(db, player, notice, show_game(db, notice, game, player), now)


def tell(db: Connection, player: Player, notice: Notice, scope: Scope, now: datetime) -> None:
    """Write to the address that the player used last, or to the next if that takes no mail."""
    for address in players.addresses_of(db, player):
        if notices.queue(db, address, notice, scope, now):
            return


def resend_turns(db: Connection, player: Player, now: datetime) -> None:
    for game in games.running(db, player):
        if game.to_move == player:
            tell_of_game(db, player, game, (), now)


def running_games(db: Connection, player: Player | None) -> list[Table]:
    """One table, or none if there is no such game."""
    rows = [
        (
            f"Game {game.id}",
            f"{game.rules.title}, {game.white.name} vs {game.black.name}. {archive.standing(game)}",
        )
        for game in (games.running(db, player) if player else ())
    ]
    return [Table("Your running games", rows)] if rows else []


def show_invitation(notice: Notice, invitation: Invitation) -> Scope:
    terms, challenger = invitation.terms, invitation.challenger.name
    rules = notation.GAMES[terms.variant]
    notice.subject = f"{challenger} challenges you to {rules.title}"
    notice.paragraphs += [
        f"{challenger} invites you to a game of {rules.title} by email. {rules.summary}",
        'Reply to this mail with the word "accept" to play, or "decline" if you would rather not. '
        "There is nothing to install, and each mail shows the board and how to move.",
        "The game will be public, under the name that your mail app sends. Your address is never shown.",
        'For no more invitations from this player, reply "block". For no more mail at all, reply "stop".',
    ]
    rows = [("Your colour", {"white": "Black", "black": "White", None: "drawn by lot"}[terms.colour])]
    if terms.size:
        rows.append(("Board", f"{terms.size} by {terms.size}"))
    if terms.fen:
        rows.append(("Starting position", terms.fen))
    elif rules.rolls_for_first_turn:
        rows.append(("First turn", "the higher roll of a die"))
    notice.tables.append(Table("The terms", rows))
    notice.set_up = (terms.variant, challenges.start_position(terms).fen())
    notice.viewer = notation.Side(terms.colour == "white")
    return Scope(invitation_id=invitation.id)
