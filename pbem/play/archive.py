"""Games as the public sees them: records and results."""

from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO

import notation
from notation import Position, Record, Side
from pbem.store import Connection, Database, games, imports, listing
from pbem.store.games import Game, Status
from pbem.store.listing import Filter

# The values of the Termination tag.
ON_THE_BOARD = "normal"
RESIGNATION = "resignation"
TWO_PASSES = "two passes"
AGREEMENT = "agreement"
REPETITION = "repetition"
TIME_FORFEIT = "time forfeit"
ADJUDICATION = "adjudication"
CANCELLED = "cancelled"

_HOW = {
    RESIGNATION: " by resignation",
    TWO_PASSES: ": both sides had to pass",
    AGREEMENT: " by agreement",
    REPETITION: " by repetition",
    TIME_FORFEIT: " on time",
    ADJUDICATION: " by the operator's decision",
}
_EXPORT_BATCH = 100


def game_url(site_url: str, game: Game) -> str:
    return f"{site_url}/games/{game.id}"


def title(game: Game) -> str:
    return f"{game.rules.title} game {game.id}: {game.white.name} vs {game.black.name}"


def replay(game: Game, turns: Iterable[str]) -> Record:
    played = Record(game.start)
    for text in turns:
        played.play(text)
    return played


def record(game: Game, turns: Iterable[str], site_url: str) -> Record:
    played = replay(game, turns)
    by_programs = game.white.is_program and game.black.is_program
    tags = {
        "Event": "Computer-made sample game"
        if by_programs
        else f"{'Rated' if game.rated else 'Casual'} game",
        "Site": game_url(site_url, game),
        "Date": f"{game.started_at:%Y.%m.%d}",
        "Round": "-",
        "White": game.white.name,
        "Black": game.black.name,
        "Result": game.result,
        "Mode": "EM",
        "Clock": game.clock,
        "Dice": game.dice,
        "Level": game.level,
        "WhiteRating": game.white_rating,
        "BlackRating": game.black_rating,
        "Termination": game.termination,
        "EndDate": None if game.is_running else f"{game.updated_at:%Y.%m.%d}",
        **{f"{side.label}Type": "program" for side in Side if game.player(side).is_program},
    }
    played.tags |= {name: str(value) for name, value in tags.items() if value}
    return played


def stored_record(db: Connection, game: Game, site_url: str) -> Record:
    if game.is_imported:
        # Its warnings were given when it was imported.
        return next(notation.read(BytesIO(imports.record_of(db, game)), on_warning=lambda _: None))
    return record(game, games.turns_of(db, game), site_url)


def records_of(db: Connection, numbers: Iterable[int], site_url: str) -> str:
    found = filter(None, (games.get(db, number) for number in numbers))
    return "".join(str(stored_record(db, game, site_url)) for game in found)


def export(database: Database, wanted: Filter, site_url: str) -> Iterator[Record]:
    """Each record in turn. No transaction stays open while a slow reader takes them."""
    after = 0
    while True:
        with database.read() as db:
            batch = listing.oldest(db, wanted, _EXPORT_BATCH, after)
            records = [stored_record(db, game, site_url) for game in batch]
        if not batch:
            return
        yield from records
        after = batch[-1].id


def standing(game: Game) -> str:
    """Whose turn it is, or how the game ended."""
    if game.is_running:
        return f"{game.to_move.name} ({game.position.side.label}) is to move."
    if game.status is Status.CANCELLED:
        return "The game was cancelled, and does not count."
    if game.status is Status.UNFINISHED:
        return "The record gives no result."
    how = _HOW.get(game.termination or "", "")
    if game.result == "1/2-1/2":
        return f"The game is a draw{how}."
    winner = Side(game.result == Side.BLACK.wins)
    outcome = game.position.outcome()
    how = f": {outcome.reason}" if outcome else how
    return f"{game.player(winner).name} ({winner.label}) won{how}."


def numbered(start: Position, turns: Sequence[str]) -> list[tuple[int, Side, str]]:
    """Each turn with its move number and its side."""
    return [
        (start.move_number + (start.side + index) // 2, Side((start.side + index) % 2), text)
        for index, text in enumerate(turns)
    ]
