"""When the computer may give its opinion of a game, and who waits for one."""

import re
from collections.abc import Callable, Iterable
from datetime import datetime
from string import digits

import sqlalchemy as sa

from notation import Position, Record, Side
from notation.messages import Message, msg
from pbem.db import Connection
from pbem.db.columns import metadata
from pbem.db.dialects import Upsert
from pbem.mail.commands.verb import Command
from pbem.play.accounts import mailboxes, quotas
from pbem.play.accounts.players import PLAYERS, Player
from pbem.play.actions.signals import AccountClosing
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.events import Event, Refusal, template
from pbem.play.games.games import GAMES, STORED_GAMES, Status, StoredGame, load
from pbem.play.games.refusals import GameNotBegun
from pbem.play.notices import post
from pbem.play.notices.game_status import GameStatus
from pbem.play.notices.notices import Notice
from pbem.play.notices.post import Outgoing

# Who waits for a mail that a job will send: the review of a finished game, or a hint in a running one.
OPINION_REQUESTS = sa.Table(
    "opinion_requests",
    metadata,
    sa.Column("game_id", sa.ForeignKey("games.id"), primary_key=True),
    sa.Column("player_id", sa.ForeignKey("players.id"), primary_key=True),
    sa.Column("revision", sa.Integer),  # at which a hint was asked for; none for a review
)

_REQUEST = Upsert(OPINION_REQUESTS, sets=["revision"])

_COMMON_OPENING_PLIES = 4


class NoOpinionWhileRunning(Refusal):
    number: int
    is_against_bot: bool = False

    def explain(self) -> Message:
        if self.is_against_bot:
            return msg(
                "Game {number} is still running, and is reviewed when it ends. "
                'Until then you can ask for a "hint".',
                number=self.number,
            )
        return msg(
            "Game {number} is a running game between people, so the computer gives no opinion on it. "
            "It is reviewed when it ends.",
            number=self.number,
        )


class PositionInPlay(Refusal):
    """The game has a position that stands in a running game between people."""

    number: int  # of that other game
    sentence = template(
        "The same position stands in game {number}, a running game between people, "
        "so the computer gives no opinion on it now."
    )


def is_between_people(game: StoredGame) -> bool:
    return not (game.white.is_program or game.black.is_program)


def is_running_between_people(record: Record) -> bool:
    """Whether a server exported it from such a game. Any other record with no result may be a study."""
    tags = record.tags
    is_exported = tags.get("Mode") == "EM" and re.search(r"/games/[0-9]+$", tags.get("Site", ""))
    is_running = record.result == "*" and "Termination" not in tags
    return (
        bool(is_exported) and is_running and "program" not in (tags.get("WhiteType"), tags.get("BlackType"))
    )


def require_no_position_in_play(db: Connection, game: StoredGame, positions: Iterable[Position]) -> None:
    """Keeps anyone from copying a running game into another, to have that one judged in its place."""
    is_set_up = game.start not in (game.rules.default_start, game.rules.black_start)
    fens = (position.fen() for position in positions)
    for other in filter(is_between_people, running_at(db, game.variant, fens)):
        shares_a_player = any(game.player(side) in (other.white, other.black) for side in Side)
        # Games meet by chance in their first turns, and those of other players may meet later too.
        by_chance = 0 if is_set_up and shares_a_player else _COMMON_OPENING_PLIES
        if (is_set_up or shares_a_player) and other.ply > by_chance:
            raise PositionInPlay(other.id)


def running_at(db: sa.Connection, variant: str, fens: Iterable[str]) -> list[StoredGame]:
    """The running games that stand at one of these positions, whatever the move number."""
    stands_there = sa.func.rtrim(GAMES.c.fen, digits).in_({fen.rstrip(digits) for fen in fens})
    query = STORED_GAMES.where(GAMES.c.status == Status.RUNNING, GAMES.c.variant == variant, stands_there)
    return [load(row) for row in db.execute(query.order_by(GAMES.c.id))]


def add_request(db: sa.Connection, game: StoredGame, player: Player) -> None:
    _REQUEST.run(db, {"game_id": game.id, "player_id": player.id, "revision": _wanted_at(game)})


def requesters(db: sa.Connection, game: StoredGame) -> list[Player]:
    """Those who wait for a hint in the game as it stands, or if it is over, for its review."""
    query = sa.select(PLAYERS.c.id, PLAYERS.c.name, PLAYERS.c.is_program).join(OPINION_REQUESTS)
    query = query.where(
        OPINION_REQUESTS.c.game_id == game.id, OPINION_REQUESTS.c.revision == _wanted_at(game)
    )
    return [Player(*row) for row in db.execute(query.order_by(PLAYERS.c.id))]


def answer_requests(
    db: Connection, game: StoredGame, now: datetime, answer: Callable[[Side | None], Event]
) -> None:
    """Mails an event to everyone who waits for an opinion of a locked game.

    `answer` makes it for their side.
    """
    to_send = []
    for player in requesters(db, game):
        side = game.seat_of(player)
        view = None if side is None else GameStatus(db, game, now).views(side)[0]
        notice = Notice(events=[answer(side)], view=view)
        to_send.append(Outgoing(mailboxes.of_player(db, player), notice, [quotas.ANSWERS]))
    db.execute(OPINION_REQUESTS.delete().filter_by(game_id=game.id))
    post.queue(db, to_send, now)


def forget_player(work: UnitOfWork, closing: AccountClosing) -> None:
    work.db.execute(OPINION_REQUESTS.delete().filter_by(player_id=closing.player.id))


def game_meant(work: UnitOfWork, command: Command) -> int:
    """Returns the number of the game that a command names, or else of the one whose mail was answered."""
    if command.game is not None:
        return command.game
    if (number := work.game.id if work.game else work.scope.game_id) is None:
        raise GameNotBegun
    return number


def _wanted_at(game: StoredGame) -> int | None:
    return game.revision if game.is_running else None
