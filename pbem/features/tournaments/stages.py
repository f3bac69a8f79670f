"""A tournament's stages: it starts and is paired, may have a final, and finishes or is cancelled."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from math import ceil
from typing import TypeVar

from notation.game import DRAW
from pbem.features.tournaments import scoring, store
from pbem.features.tournaments.descriptions import Standing
from pbem.features.tournaments.events import (
    FinalStarted,
    TournamentCancelled,
    TournamentEndsSoon,
    TournamentFinished,
    TournamentStarted,
)
from pbem.features.tournaments.locked import LockedTournament
from pbem.features.tournaments.store import LARGEST_GROUP, Format, Status
from pbem.play import jobs
from pbem.play.accounts.players import Player
from pbem.play.games import ratings
from pbem.play.referee.endings import NO_RESULT

WARNING = timedelta(days=7)  # how long before the end date the players are warned
_DAY = timedelta(days=1)

_T = TypeVar("_T")


def start(locked: LockedTournament, by: Player | None = None) -> None:
    """Starts a tournament: pairs a round robin, opens the next one if it repeats, and tells everyone.

    `by` is not told, as they get an answer.
    """
    before, now = locked.tournament, locked.now
    locked.change(status=Status.RUNNING, started_at=now, ends_at=before.ends_at or now + before.days * _DAY)
    if before.repeats:
        days = ceil((before.ends_at - (before.created_at or now)) / _DAY) if before.ends_at else before.days
        following = store.add(locked.db, replace(before, created_at=now, ends_at=None, days=days))
        store.copy_invited_players(locked.db, before.id, following.id)
        jobs.schedule(locked.db, store.JOB, following.id, now)
        locked.change(next_id=following.id)
    if not before.is_ladder:
        groups, entries = into_groups(_by_rating(locked, locked.entrants())), locked.by_player()
        _pair(locked, dict(enumerate(groups, 1)))
        for number, group in enumerate(groups, 1):
            for player in group:
                locked.change_entry(entries[player.id], group_number=number)
    locked.work_out_places()
    own_tables, others = _tables_for(locked), [each for each in locked.everyone() if each != by]
    locked.tell(others, lambda reader: TournamentStarted(locked.tournament, own_tables(reader)))


def start_final(locked: LockedTournament) -> bool:
    """Pairs the winners of the finished groups for a final, and returns whether it did.

    There is none with only one group or one finalist, or if it has been played.
    """
    tables = scoring.tables(locked.pairings.values())
    if len(tables) < 2 or scoring.FINAL in tables:
        return False
    staying = {player.id: player for player in locked.entrants()}
    finalists = [staying[each] for scores in tables.values() for each in scoring.winners(scores, staying)]
    if len(finalists) < 2:
        return False
    _pair(locked, {scoring.FINAL: _by_rating(locked, finalists)})
    own_tables = _tables_for(locked)
    locked.tell(locked.everyone(), lambda reader: FinalStarted(locked.tournament, own_tables(reader)))
    return True


def warn(locked: LockedTournament) -> None:
    """Tells everyone in a tournament that its end date is near, and which of their games still run."""

    def warning(reader: Player) -> TournamentEndsSoon:
        is_organiser = reader == locked.tournament.organiser
        shown = [each for each in running if is_organiser or reader.id in each.players]
        return TournamentEndsSoon(locked.tournament, [each.game_id or 0 for each in shown], is_organiser)

    running = [each for each in locked.pairings.values() if each.is_running]
    locked.change(is_warned=True)
    locked.tell(locked.everyone(), warning)


def cut_off(locked: LockedTournament) -> None:
    """Scores the undecided games at the end date: running ones are drawn, and the others score nothing."""
    for each in list(locked.pairings.values()):
        if each.result is None:
            locked.set_result(each, DRAW if each.is_running else NO_RESULT)


def finish(locked: LockedTournament) -> None:
    """Marks a tournament as finished, and mails everyone the final standings."""
    first_time = locked.tournament.finished_at
    locked.change(status=Status.FINISHED, finished_at=first_time or locked.now)
    locked.work_out_places()
    entries, own_tables = locked.by_player(), _tables_for(locked)
    winners = [each.player.name for each in entries.values() if each.place == 1]

    def news(reader: Player) -> TournamentFinished:
        place = entries[reader.id].place if reader.id in entries else None
        return TournamentFinished(locked.tournament, own_tables(reader), winners, place, bool(first_time))

    locked.tell(locked.everyone(), news)


def cancel(locked: LockedTournament, by: Player | None = None, has_lapsed: bool = False) -> None:
    """Cancels a tournament and its undecided games, and tells everyone except `by`, who gets an answer."""
    locked.change(status=Status.CANCELLED, finished_at=locked.now)
    for each in list(locked.pairings.values()):
        if each.result is None:
            locked.set_result(each, NO_RESULT)
    others = [each for each in locked.everyone() if each != by]
    locked.tell(others, lambda _: TournamentCancelled(locked.tournament, has_lapsed))


def _by_rating(locked: LockedTournament, players: Sequence[Player]) -> list[Player]:
    """Returns the players sorted by rating, strongest first."""
    rated = store.skills(locked.db, locked.tournament)
    return sorted(players, key=lambda player: -rated.get(player.id, ratings.Rating().mu))


def _pair(locked: LockedTournament, groups: Mapping[int, Sequence[Player]]) -> None:
    """Adds the pairings of all groups, round by round. A final's rounds are numbered after the groups'."""
    is_double = locked.tournament.format is Format.DOUBLE_ROUND_ROBIN
    first = max((each.round or 0 for each in locked.pairings.values()), default=0) + 1
    games = [
        (round_number, group_number, white.id, black.id)
        for group_number, group in groups.items()
        for round_number, pairs in enumerate(rounds(group, is_double), first)
        for white, black in pairs
    ]
    for round_number, group_number, white_id, black_id in sorted(games, key=lambda game: game[0]):
        locked.add_pairing(white_id, black_id, group_number=group_number, round=round_number)


def _tables_for(locked: LockedTournament) -> Callable[[Player], list[Standing]]:
    """Returns a function that picks the tables for a reader: the final's and their own group's.

    An organiser who does not play gets all.
    """
    standings, entries = locked.standings(), locked.by_player()

    def own_tables(reader: Player) -> list[Standing]:
        if reader.id not in entries:
            return standings
        wanted = (None, scoring.FINAL, entries[reader.id].group_number)
        return [each for each in standings if each.group in wanted]

    return own_tables


def rounds(players: Sequence[_T], is_double: bool = False) -> list[list[tuple[_T, _T]]]:
    """Returns a round robin's rounds by Berger's table, each as pairs of White and Black.

    Among an odd number, one sits each round out. A double round robin plays the table again with the colours
    reversed. Its first half swaps its last two rounds, as FIDE recommends, so that nobody has one colour
    three times running.
    """
    count = len(players) + len(players) % 2
    table = [
        [(players[white], players[black]) for white, black in pairs if max(white, black) < len(players)]
        for pairs in (_round(count, index) for index in range(count - 1))
    ]
    if not is_double:
        return table
    return [*table[:-2], *table[:-3:-1], *([(black, white) for white, black in pairs] for pairs in table)]


def _round(count: int, index: int) -> list[tuple[int, int]]:
    """Returns one round of Berger's table, as the indexes of White and Black in each game.

    The last player stays put and changes colour. The others sit in a ring, which turns by half.
    """
    last, half = count - 1, count // 2
    first = index * half % last
    others = [((first + step) % last, (first - step) % last) for step in range(1, half)]
    return [(last, first) if index % 2 else (first, last), *others]


def into_groups(best_first: Sequence[_T]) -> list[list[_T]]:
    """Splits players into as few groups as will hold them.

    They are dealt out to and fro, which evens out both size and strength.
    """
    count = ceil(len(best_first) / LARGEST_GROUP)
    dealt: list[list[_T]] = [[] for _ in range(count)]
    for index, player in enumerate(best_first):
        lap, at = divmod(index, count)
        dealt[-1 - at if lap % 2 else at].append(player)
    return dealt
