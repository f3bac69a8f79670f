"""Commands that wait for a `yes` from the mailbox that they claim to come from."""

from dataclasses import replace
from datetime import datetime, timedelta

from pbem.play.notices import QUESTION_JSON, Question
from pbem.play.refusals import RequestClosed
from pbem.play.time import clocks
from pbem.store import Connection
from pbem.store.mail import keys, requests
from pbem.store.mail.keys import Scope
from pbem.store.mail.requests import Request, StoredCommand
from pbem.store.play.games import StoredGame

LIFETIME = timedelta(days=3)
# Commands that cannot be typed, only confirmed.
JOIN_ACCOUNT = "join account"  # the new address's half of `address add`, with the player's number
HAND_OVER = "hand over"  # an invitation, to an address
TAKE_OVER = "take over"  # that address's half
ENROL = "enrol"  # the yes to the operator's invitation to the club
_LONGEST_NAME = 200


def ask(
    db: Connection,
    readings: list[list[StoredCommand]],
    scope: Scope,
    question: Question,
    now: datetime,
    display_name: str = "",
    lifetime: timedelta = LIFETIME,
    is_urgent: bool = False,
) -> Question:
    """Store commands until they are confirmed. Returns the question for a `confirm` mail.

    is_urgent: the writer may lose on time without an answer, so reminders repeat the question
    """
    shown = QUESTION_JSON.dump_python(question, mode="json") | {"days": lifetime.days, "is_urgent": is_urgent}
    number = requests.add(db, Request(readings, shown, scope, display_name[:_LONGEST_NAME], now))
    return replace(question, request_id=number)


def question_of(request: Request) -> Question:
    return replace(QUESTION_JSON.validate_python(request.question), request_id=request.id)


def is_open(db: Connection, request: Request, at: datetime) -> bool:
    """A question on what was meant in a game stands until the game changes, which the actions check."""
    if not request.is_open or (request.scope.game_id and request.question.get("is_doubt")):
        return request.is_open
    lifetime, _ = _terms(request)
    return at <= request.created_at + lifetime or at <= clocks.expiry(db, request.created_at, lifetime, at)


def _terms(request: Request) -> tuple[timedelta, bool]:
    """Its lifetime, and whether it is urgent."""
    if "days" in request.question:
        return timedelta(days=request.question["days"]), request.question["is_urgent"]
    # Earlier versions stored neither, and made an exception only for a vacation.
    asked = (each.arguments for reading in request.readings for each in reading if each.verb == "vacation")
    absence = timedelta(days=max(map(int, filter(str.isdigit, asked)), default=0))
    return max(LIFETIME, absence), bool(absence)


def close(db: Connection, request: Request, at: datetime) -> None:
    """A request is answered once."""
    if not is_open(db, request, at):
        raise RequestClosed(has_lapsed=request.is_open)
    requests.close(db, request)


def unanswered_doubt(db: Connection, game: StoredGame, now: datetime) -> Question | None:
    """The turn or the vacation that the player to move was last asked about, if that is still open."""
    number = keys.latest_request(db, game.to_move.id, game.id, game.revision)
    request = requests.get(db, number) if number else None
    if request is None or not is_open(db, request, now):
        return None
    question = question_of(request)
    is_urgent = _terms(request)[1] or any(each.turn for each in question.options)
    return question if question.is_doubt and is_urgent else None
