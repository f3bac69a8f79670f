"""Stores requests: commands that are carried out only once their writer has confirmed them by a reply."""

from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import sqlalchemy as sa
from pydantic import TypeAdapter

from notation.messages import Message, msg
from pbem.play import times
from pbem.play.clocks import clocks
from pbem.play.events import Refusal
from pbem.play.games.games import StoredGame
from pbem.play.notices.notices import QUESTION_JSON, Question
from pbem.play.queues.keys import KEYS, REQUESTS, Scope


class StoredCommand(NamedTuple):
    verb: str
    arguments: str = ""
    game: int | None = None  # that it names


@dataclass(frozen=True)
class Request:
    readings: list[list[StoredCommand]]  # of which the answer picks one
    question: dict[str, Any]  # what its `confirm` mail shows
    scope: Scope  # what the commands act on
    display_name: str
    created_at: datetime
    is_open: bool = True
    id: int = 0


def get(db: sa.Connection, request_id: int) -> Request:
    row = db.execute(REQUESTS.select().where(REQUESTS.c.id == request_id)).one()
    readings = [[StoredCommand(*command) for command in reading] for reading in row.readings]
    scope = _SCOPE_JSON.validate_python(row.scope)
    return Request(readings, row.question, scope, row.display_name, row.created_at, row.is_open, row.id)


def drop(db: sa.Connection, request: Request) -> None:
    """Closes a request, so that no answer to it counts any more."""
    db.execute(REQUESTS.update().where(REQUESTS.c.id == request.id).values(is_open=False))


class RequestClosed(Refusal):
    has_lapsed: bool

    def explain(self) -> Message:
        if self.has_lapsed:
            return msg(
                "That request is more than {age} old. Send the command again.", age=times.span(LIFETIME)
            )
        return msg("You have already answered that request, and it counts only once.")


LIFETIME = timedelta(days=3)

# The stored names of commands that an action asks about. Nobody can type them.
JOIN_ACCOUNT = "join account"  # the new address's half of `address add`, with the player's number
HAND_OVER = "hand over"  # gives an invitation to another address
TAKE_OVER = "take over"  # that address accepts it

_SCOPE_JSON = TypeAdapter(Scope)
_LONGEST_NAME = 200
_MOST_LOOKED_AT = 20  # requests, for one reminder


def ask(
    db: sa.Connection,
    readings: list[list[StoredCommand]],
    scope: Scope,
    question: Question,
    now: datetime,
    display_name: str = "",
    lifetime: timedelta = LIFETIME,
    is_urgent: bool = False,
) -> Question:
    """Stores commands until they are confirmed, and returns the question with its request's id filled in.

    `is_urgent` means that the writer may think that it was done, so reminders repeat the question.
    """
    shown = QUESTION_JSON.dump_python(question, mode="json") | {"days": lifetime.days, "is_urgent": is_urgent}
    row = asdict(Request(readings, shown, scope, display_name[:_LONGEST_NAME], now))
    del row["id"]
    number = db.execute(REQUESTS.insert().values(row).returning(REQUESTS.c.id)).scalar_one()
    return replace(question, request_id=number)


def question_of(request: Request) -> Question:
    return replace(QUESTION_JSON.validate_python(request.question), request_id=request.id)


def is_open(db: sa.Connection, request: Request, at: datetime) -> bool:
    """Returns whether a request can still be answered at a given time.

    A question about what was meant in a game never expires. It stands until the game changes, which the
    actions check.
    """
    if not request.is_open or (request.scope.game_id and request.question.get("is_doubt")):
        return request.is_open
    lifetime, _ = _lifetime_and_urgency(request)
    return not clocks.has_expired(db, request.created_at, lifetime, at)


def stands(db: sa.Connection, request: Request, game: StoredGame | None, at: datetime) -> bool:
    """Returns whether a request is open and, if it acts on a game, whether that is still as it was."""
    is_current = game is not None and (request.scope.game_id, request.scope.revision) == (
        game.id,
        game.revision,
    )
    return is_open(db, request, at) and (is_current or not request.scope.game_id)


def _lifetime_and_urgency(request: Request) -> tuple[timedelta, bool]:
    """Returns how long a request stays open, and whether reminders repeat its question."""
    if "days" in request.question:
        return timedelta(days=request.question["days"]), request.question["is_urgent"]
    # Earlier versions stored neither, and made an exception only for a vacation.
    asked = (each.arguments for reading in request.readings for each in reading if each.verb == "vacation")
    absence = timedelta(days=max(map(int, filter(str.isdigit, asked)), default=0))
    return max(LIFETIME, absence), bool(absence)


def close(db: sa.Connection, request: Request, at: datetime) -> None:
    """Marks a request as answered. Raises `RequestClosed` if it was answered before, or has expired."""
    if not is_open(db, request, at):
        raise RequestClosed(has_lapsed=request.is_open)
    drop(db, request)


def unanswered_doubt(db: sa.Connection, game: StoredGame, now: datetime) -> Question | None:
    """Returns the open question that a reminder should repeat to the player to move, if any.

    That is the latest about a turn, or else the latest urgent one. One that anyone could have caused by a
    forged mail is never repeated.
    """
    asked = sa.select(KEYS.c.request_id).filter_by(
        game_id=game.id, player_id=game.to_move.id, revision=game.revision
    )
    latest = sa.select(REQUESTS.c.id).where(REQUESTS.c.id.in_(asked), REQUESTS.c.is_open)
    numbers = db.scalars(latest.order_by(REQUESTS.c.id.desc()).limit(_MOST_LOOKED_AT)).all()
    standing = (each for each in (get(db, number) for number in numbers) if stands(db, each, game, now))
    urgent = None
    for request in standing:
        question = question_of(request)
        if question.is_proven and any(option.turn for option in question.options):
            return question
        if question.is_proven and _lifetime_and_urgency(request)[1]:
            urgent = urgent or question
    return urgent
