"""Another game against the same opponent, on the same terms, with the colours swapped."""

from contextlib import suppress
from dataclasses import replace

from notation import PositionError
from pbem.play.actions import following, matchmaking
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.events import ChallengeSent
from pbem.play.matchmaking.terms import is_open
from pbem.play.refusals import GameStillRuns, NotReachable
from pbem.store.mail.keys import Scope
from pbem.store.play import invitations, players
from pbem.store.play.games import StoredGame
from pbem.store.play.invitations import Invitation, Terms
from pbem.store.play.players import Player

_LARGEST_BOARD = 26  # its columns are letters


def ask(work: UnitOfWork, number: int) -> None:
    """If the opponent has asked for the same already, the game starts at once."""
    db, game = work.db, following.summary(work, number).game
    if game.is_running:
        raise GameStillRuns(number)
    opponent = game.opponent_of(work.player)
    terms = replace(_terms_of(game), colour=game.side_of(opponent).name.lower(), rematch_of=number)
    if opponent.is_program:
        matchmaking.challenge_bot(work, terms)
        return
    if not players.addresses_of(db, opponent):
        raise NotReachable
    for invitation in _open_between(work, opponent, work.player):
        if replace(invitation.terms, colour=invitation.terms.other_colour) == terms:
            work.act_on(Scope(invitation_id=invitation.id), work.key_id)
            matchmaking.accept_invitation(work)
            return
    if any(each.terms.rematch_of == number for each in _open_between(work, work.player, opponent)):
        work.tell(ChallengeSent(terms.variant, opponent.name, work.player.name))
    else:
        matchmaking.challenge(work, opponent.name, terms)


def _open_between(work: UnitOfWork, challenger: Player, invited: Player) -> list[Invitation]:
    db = work.db
    theirs = {
        each for address in players.addresses_of(db, invited) for each in invitations.open_ids(db, address)
    }
    sent = invitations.sent_by(db, challenger)
    return [each for each in sent if each.id in theirs and is_open(db, each, work.arrived)]


def _terms_of(game: StoredGame) -> Terms:
    """A game keeps its first position, and not the size that was asked for."""
    is_rated = game.white_rating is not None  # `rated` is lost when a game is cancelled
    terms = Terms(game.variant, rated=is_rated, clock=game.clock, is_soft=game.is_soft, level=game.level)
    for size in (None, *range(_LARGEST_BOARD + 1)):
        with suppress(PositionError):
            if game.rules.start(size, game.start.side) == game.start and (game.dice or not game.start.side):
                return replace(terms, size=size)
    return replace(terms, fen=game.start_fen)
