"""Offers that need the opponent's consent: a draw, an undo, or putting back lost turns.

One stands at a time.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from notation import Side
from notation.game import DRAW
from pbem.play.games import typed_turns
from pbem.play.games.events import Ending, GameEnded, OfferDeclined, OfferMade, UndoGranted
from pbem.play.games.games import Offer, Termination
from pbem.play.games.refusals import (
    AnswerOfferFirst,
    NoOfferWaits,
    NothingToUndo,
    OfferAlreadyMade,
    OfferNotShown,
)
from pbem.play.referee import endings, turns
from pbem.play.referee.locked import LockedGame


def draw(locked: LockedGame, side: Side) -> None:
    """Accepts the opponent's offer of a draw, or else claims one by repetition, or else offers one."""
    game = locked.require_running()
    if game.offer_for(side) is Offer.DRAW:
        _agree_to_draw(locked, side)
    elif locked.may_claim_repetition():
        endings.end(locked, DRAW, Termination.REPETITION, GameEnded(Ending.DRAW_CLAIMED, side))
    elif game.player(side.other).is_program:
        locked.tell(OfferDeclined(side.other, Offer.DRAW))
    else:
        _make(locked, OfferMade(side, Offer.DRAW))


def undo(locked: LockedGame, side: Side) -> None:
    """Asks the opponent to let a side take back its last turn. A program agrees at once."""
    game = locked.require_running()
    if game.player(side.other).is_program:
        _grant_undo(locked, side.other)
    else:
        _make(locked, OfferMade(side, Offer.UNDO, _to_take_back(locked, side)[1]))


def put_back(locked: LockedGame, side: Side, lost: Sequence[str]) -> None:
    """Replays the lost turns that both players have asked for, and makes an offer of any further ones."""
    game = locked.require_running()
    lost = typed_turns.read_line(game.position, lost)
    theirs: Sequence[str] = game.offered_turns if game.offer_for(side) is Offer.PUT_BACK else ()
    if game.player(side.other).is_program:
        theirs = lost
    agreed = [own for own, _ in takewhile(lambda pair: pair[0] == pair[1], zip(lost, theirs, strict=False))]
    if agreed:
        turns.put_back(locked, agreed)
    # One of the two has often seen a turn more than the other.
    asker, rest = (side, lost[len(agreed) :]) if lost != agreed else (side.other, list(theirs[len(agreed) :]))
    if rest and locked.game.is_running:
        standing = None if locked.game.offer != Offer.PUT_BACK else locked.game.offer
        locked.game = replace(locked.game, offer=standing, offered_turns=tuple(rest))
        _make(locked, OfferMade(asker, Offer.PUT_BACK, " ".join(rest)))


def accept(locked: LockedGame, side: Side, shown: int | None) -> None:
    """Accepts the opponent's offer.

    `shown` is the offer's number in the answered mail, and must be current.
    """
    match _answered(locked, side, shown):
        case Offer.DRAW:
            _agree_to_draw(locked, side)
        case Offer.UNDO:
            _grant_undo(locked, side)
        case Offer.PUT_BACK:
            turns.put_back(locked, locked.game.offered_turns)


def decline(locked: LockedGame, side: Side, shown: int | None) -> None:
    offer = _answered(locked, side, shown)
    locked.save(replace(locked.game, offer=None), OfferDeclined(side, offer))


def _answered(locked: LockedGame, side: Side, shown: int | None) -> Offer:
    game = locked.require_running()
    offer = game.offer_for(side)
    if offer is None:
        raise NoOfferWaits
    if shown != game.offer_number:
        raise OfferNotShown(offer)
    return offer


def _make(locked: LockedGame, event: OfferMade) -> None:
    game, side, offer = locked.game, event.side, event.offer
    if waiting := game.offer_for(side):
        raise AnswerOfferFirst(waiting)
    if game.offer == offer or (made := f"{side.letter} {offer}") in game.offers_made:
        raise OfferAlreadyMade(offer)
    game = replace(
        game,
        offer=offer.value,
        offered_by=side.value,
        offer_number=game.offer_number + 1,
        offers_made=(*game.offers_made, made),
    )
    locked.save(game, event)


def _agree_to_draw(locked: LockedGame, side: Side) -> None:
    endings.end(locked, DRAW, Termination.AGREEMENT, GameEnded(Ending.DRAW_ACCEPTED, side))


def _to_take_back(locked: LockedGame, side: Side) -> tuple[int, str]:
    choice = turns.last_choice(locked, side)
    if choice is None:
        raise NothingToUndo
    return choice


def _grant_undo(locked: LockedGame, granter: Side) -> None:
    ply, text = _to_take_back(locked, granter.other)
    turns.take_back(locked, ply - 1, UndoGranted(granter, text, has_later_turns=ply < locked.game.ply))
