"""A tournament's life: it starts, may have a final, and finishes or is cancelled. Everyone is told."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from math import ceil

from notation.game import DRAW
from pbem.features.tournaments import scheduling, scoring, tournaments
from pbem.features.tournaments.descriptions import Standing
from pbem.features.tournaments.events import (
    FinalStarted,
    TournamentCancelled,
    TournamentEndsSoon,
    TournamentFinished,
    TournamentStarted,
)
from pbem.features.tournaments.locked import LockedTournament
from pbem.features.tournaments.tournaments import Format, Status
from pbem.play import jobs
from pbem.play.accounts.players import Player
from pbem.play.games import ratings
from pbem.play.referee.endings import NO_RESULT

WARNING = timedelta(days=7)
_DAY = timedelta(days=1)


def start(locked: LockedTournament, by: Player | None = None) -> None:
    """`by` is not told, as they get an answer."""
    before, now = locked.tournament, locked.now
    locked.change(status=Status.RUNNING, started_at=now, ends_at=before.ends_at or now + before.days * _DAY)
    if before.repeats:
        days = ceil((before.ends_at - (before.created_at or now)) / _DAY) if before.ends_at else before.days
        following = tournaments.add(locked.db, replace(before, created_at=now, ends_at=None, days=days))
        tournaments.copy_invited_players(locked.db, before.id, following.id)
        jobs.schedule(locked.db, tournaments.JOB, following.id, now)
        locked.change(next_id=following.id)
    if not before.is_ladder:
        groups, entries = scheduling.groups(_by_rating(locked, locked.entrants())), locked.by_player()
        _pair(locked, dict(enumerate(groups, 1)))
        for number, group in enumerate(groups, 1):
            for player in group:
                locked.change_entry(entries[player.id], group_number=number)
    locked.work_out_places()
    own_tables, others = _tables_for(locked), [each for each in locked.everyone() if each != by]
    locked.tell(others, lambda reader: TournamentStarted(locked.tournament, own_tables(reader)))


def start_final(locked: LockedTournament) -> bool:
    """Once all games are over. False if there is to be none, or it has been played."""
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
    def warning(reader: Player) -> TournamentEndsSoon:
        is_organiser = reader == locked.tournament.organiser
        shown = [each for each in running if is_organiser or reader.id in each.players]
        return TournamentEndsSoon(locked.tournament, [each.game_id or 0 for each in shown], is_organiser)

    running = [each for each in locked.pairings.values() if each.is_running]
    locked.change(is_warned=True)
    locked.tell(locked.everyone(), warning)


def cut_off(locked: LockedTournament) -> None:
    """At the end date, running games are drawn and the others score nothing."""
    for each in list(locked.pairings.values()):
        if each.result is None:
            locked.set_result(each, DRAW if each.is_running else NO_RESULT)


def finish(locked: LockedTournament) -> None:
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
    """Games that are over keep their results. `by` is not told, as they get an answer."""
    locked.change(status=Status.CANCELLED, finished_at=locked.now)
    for each in list(locked.pairings.values()):
        if each.result is None:
            locked.set_result(each, NO_RESULT)
    others = [each for each in locked.everyone() if each != by]
    locked.tell(others, lambda _: TournamentCancelled(locked.tournament, has_lapsed))


def _by_rating(locked: LockedTournament, players: Sequence[Player]) -> list[Player]:
    rated = tournaments.skills(locked.db, locked.tournament)
    return sorted(players, key=lambda player: -rated.get(player.id, ratings.Rating().mu))


def _pair(locked: LockedTournament, groups: Mapping[int, Sequence[Player]]) -> None:
    """Round by round across the groups. A final's rounds count on from theirs."""
    is_double = locked.tournament.format is Format.DOUBLE_ROUND_ROBIN
    first = max((each.round or 0 for each in locked.pairings.values()), default=0) + 1
    games = [
        (round_number, group_number, white.id, black.id)
        for group_number, group in groups.items()
        for round_number, pairs in enumerate(scheduling.rounds(group, is_double), first)
        for white, black in pairs
    ]
    for round_number, group_number, white_id, black_id in sorted(games, key=lambda game: game[0]):
        locked.add_pairing(white_id, black_id, group_number=group_number, round=round_number)


def _tables_for(locked: LockedTournament) -> Callable[[Player], list[Standing]]:
    """A reader gets the final's and their own group's. An organiser who does not play gets all."""
    standings, entries = locked.standings(), locked.by_player()

    def own_tables(reader: Player) -> list[Standing]:
        if reader.id not in entries:
            return standings
        wanted = (None, scoring.FINAL, entries[reader.id].group_number)
        return [each for each in standings if each.group in wanted]

    return own_tables
