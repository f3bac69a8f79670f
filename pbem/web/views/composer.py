"""The page on which a player taps out a turn of a running game, and plays it with a link's token."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from flask import abort, request

from notation import Side
from notation.messages import Message, msg
from pbem.db import Connection
from pbem.play.actions import links
from pbem.play.actions.links import Holder, Queued
from pbem.play.games import games, records
from pbem.play.games.games import StoredGame
from pbem.play.games.refusals import NoOfferWaits, OfferNotShown, OutdatedMail
from pbem.web import mail_links, replies
from pbem.web.context import site
from pbem.web.parameters import load_game, number_parameter, side_parameter, steps_parameter
from pbem.web.templating import render

blueprint = mail_links.blueprint("composer", __name__)


class Outcome(NamedTuple):
    """What to tell the player after a POST, and the HTTP status."""

    words: Message | None  # None where the page says it all
    status: int = 200
    is_queued: bool = False  # behind the game's earlier mail


@dataclass(frozen=True)
class Link:
    """The place in a game that a URL was made for, and whom it was made for."""

    ply: int
    revision: int | None
    seat: Side
    holder: Holder | None

    @classmethod
    def read(cls, game: StoredGame, holder: Holder | None) -> "Link":
        """Builds the link from the request's query.

        A holder who plays in the game decides the seat and the revision.
        """
        ply, revision = number_parameter("ply"), number_parameter("revision")
        if holder and holder.player in (game.white, game.black):
            revision, seat = holder.scope.revision, game.side_of(holder.player)
        else:
            holder, seat = None, side_parameter("seat", _side_to_move(game, ply))
        if ply in (None, game.ply) and revision is None:
            revision = game.revision
        return cls(game.ply if ply is None else ply, revision, seat, holder)

    def is_outdated(self, game: StoredGame) -> bool:
        """Whether the game has changed since the link was made. The ply alone would miss an undo."""
        return (self.ply, self.revision) != (game.ply, game.revision)

    def turn_played(self, db: Connection, game: StoredGame) -> str | None:
        """Returns the turn that this link was for, if it has been played and nothing was taken back since."""
        since = game.ply - self.ply
        if self.revision is None or since < 1 or self.seat is not _side_to_move(game, self.ply):
            return None
        # Each turn raises the revision by one, and so does the result.
        is_straight = 0 <= game.revision - self.revision - since <= 1
        return games.last_turns(db, game, since)[0] if is_straight and not game.is_imported else None


def _side_to_move(game: StoredGame, ply: int | None) -> Side:
    return game.position.side if ply is None else Side((game.start.side + ply) % 2)


@blueprint.get("/games/<int:number>/move")
def compose(number: int) -> str:
    """Shows the board for tapping out a turn."""
    with site().database.read() as db:
        holder = mail_links.reader(db, number)
        values = _page_values(db, number, holder)
    may_act = holder.may_act if holder else not mail_links.has_key()
    return render("composer.html", outcome=None, may_act=may_act, **values)


@blueprint.post("/games/<int:number>/move")
def play(number: int) -> tuple[str, int]:
    """Plays the form's turn, or its answer to an offer, as the holder of the form's token."""
    turn, answer = request.form.get("turn"), request.form.get("answer")
    if (bool(turn), answer) not in ((True, None), (False, "accept"), (False, "decline")):
        # Translators: "turn", "answer", "accept" and "decline" are a form's own words, and stay as they are.
        abort(400, msg("Give a turn, or an answer that is accept or decline."))
    now = site().clock()
    with mail_links.transaction() as db:
        load_game(db, number)
        holder = links.holder_of_token(db, request.form.get("token", ""), number)
        if holder is None:
            outcome = Outcome(
                msg("This link cannot play any more. Reply to the game's newest mail instead."), 403
            )
        elif number_parameter("revision") not in (None, holder.scope.revision):
            outcome = Outcome(
                msg("This page is not the one that your mail links to. Open that link again."), 409
            )
        else:
            outcome = _carry_out(db, holder, turn, accepts=answer == "accept", now=now)
        # In the same transaction, so that a URL for which there is no page plays nothing.
        values = _page_values(db, number, holder, outcome.is_queued)
    if outcome.status == 409 and turn and turn == values["turn_played"]:
        outcome = Outcome(msg("It had been played already, and was not played twice."))
    return render("composer.html", outcome=outcome, may_act=holder is not None, **values), outcome.status


def _carry_out(db: Connection, holder: Holder, turn: str | None, accepts: bool, now: datetime) -> Outcome:
    """Plays a turn, or with none answers the offer. It rewords the refusals that are worded for a mail."""
    if turn:
        result = links.play_turn(db, site().settings, holder, turn, now)
    else:
        result = links.answer_offer(db, site().settings, holder, accepts, now)
    match result:
        case None if turn:
            return Outcome(None)
        case None:
            return Outcome(msg("You accepted.") if accepts else msg("You declined."))
        case Queued(command):
            replies.hand_in(db, holder.key, _for_its_game(holder, command))
            waits = msg(
                "We have received this, and it counts from now. "
                "It is carried out as soon as we have handled the mail that came before it."
            )
            return Outcome(waits, is_queued=True)
        case OutdatedMail():
            return Outcome(None, 409)
        case NoOfferWaits():
            return Outcome(msg("No offer waits for your answer any more."), 409)
        case OfferNotShown():
            return Outcome(msg("Another offer stands now. Answer it from your newest mail."), 409)
    return Outcome(result.explain(), 409)


def _page_values(
    db: Connection, number: int, holder: Holder | None, is_queued: bool = False
) -> dict[str, Any]:
    """Returns the values for composer.html."""
    game, _ = load_game(db, number)
    link, position = Link.read(game, holder), game.position
    is_outdated, viewer = link.is_outdated(game), side_parameter(otherwise=link.seat)
    before, last = (None if game.is_imported else records.last_turn(db, game)) or (None, None)
    # Steps that were taken before the game went on would mean something else now.
    steps = steps_parameter() if not is_outdated or number_parameter("at") == game.revision else []
    turn_played = link.turn_played(db, game)
    # The page on which a turn was played goes on to show the answer, but cannot play the turn after it.
    is_done = bool(turn_played and link.holder and "confirmed" in request.args)
    may_compose = game.is_running and position.side is link.seat and not (is_done or is_queued)
    draft = position.draft(steps, game.barred_now) if may_compose else None
    # An offer is between the players, so only a link's holder sees it.
    offer = game.offer_for(link.seat) if link.holder and game.is_running and not is_queued else None
    return {
        "game": game,
        "link": link,
        "is_outdated": is_outdated,
        "turn_played": turn_played,
        "is_done": is_done,
        "parameters": {
            "ply": link.ply,
            "revision": link.revision,
            "at": game.revision if is_outdated else None,
            "seat": None if link.seat is _side_to_move(game, link.ply) else link.seat.name.lower(),
            "side": viewer.name.lower(),
            "confirmed": "yes" if is_done else None,
        },
        "draft": draft,
        "steps": steps if draft else [],
        "viewer": viewer,
        "picture": draft.shown.picture(viewer, draft.turn or last)
        if draft
        else position.picture(viewer, last),
        "last_in_words": before.describe(last) if before and last else None,
        "offer": offer,
        "mail": _mail(game, link, str(draft.turn)) if draft and draft.turn else None,
        **mail_links.FOR_SCRIPT,
    }


def _mail(game: StoredGame, link: Link, turn: str) -> str:
    """Returns a `mailto:` link that sends a turn, with a placeholder for the key."""
    return mail_links.reply(_for_its_game(link.holder, turn), game)


def _for_its_game(holder: Holder | None, command: str) -> str:
    """Returns a command with its game's number in front, if the link's mail showed several games."""
    return f"game {holder.scope.game_id}: {command}" if holder and holder.key.scope.boards else command
