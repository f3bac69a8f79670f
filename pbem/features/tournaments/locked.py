"""A tournament loaded with its entries and pairings, to be read or, under the lock, changed."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from notation import Side
from pbem.db import Connection
from pbem.features.tournaments import bulletins, invitees, pairings, scoring, store
from pbem.features.tournaments.descriptions import Standing, StandingRow
from pbem.features.tournaments.pairings import Entrant, Forfeit, Pairing
from pbem.features.tournaments.refusals import Fault, TournamentRefusal
from pbem.features.tournaments.scoring import Score
from pbem.features.tournaments.store import LARGEST_GROUP, Status, Tournament
from pbem.play.accounts.players import Player
from pbem.play.events import Event
from pbem.play.games import games


def find(db: Connection, number: int) -> Tournament:
    """Returns a tournament without its players. Raises `Refusal` if there is none."""
    found = store.get(db, number)
    if found is None:
        raise TournamentRefusal(number, Fault.NO_SUCH_TOURNAMENT)
    return found


class Roster:
    """A read-only copy of a tournament with its entries and pairings. Raises `Refusal` if there is none.

    A ladder's history has no bound. So unless it is asked for, there are only its running games and each
    player's latest entry.
    """

    def __init__(self, db: Connection, number: int, with_history: bool = False) -> None:
        self.tournament = find(db, number)
        is_whole = with_history or not self.tournament.is_ladder
        entries = pairings.entries_of(db, number) if is_whole else pairings.latest_entries(db, number)
        played = pairings.of(db, number) if is_whole else pairings.running(db, number)
        self.entries = {each.joined_step: each for each in entries}
        self.pairings = {each.number: each for each in played}

    @property
    def is_small(self) -> bool:
        """Whether it has so few players that one transaction can both change it and do what follows."""
        return len(self.entries) <= LARGEST_GROUP

    def by_player(self) -> dict[int, Entrant]:
        """Returns each player's latest entry by their id, in the order of joining."""
        return {each.player.id: each for each in self.entries.values()}

    def entrants(self) -> list[Player]:
        """Returns the players who have joined and not left."""
        return [each.player for each in self.entries.values() if each.is_in]

    def pairings_of(self, player: Player) -> list[Pairing]:
        return [each for each in self.pairings.values() if player.id in each.players]

    def running_games(self) -> Counter[int]:
        """Returns how many games each player has running in the tournament, by player id."""
        return Counter(
            player for each in self.pairings.values() if each.is_running for player in each.players
        )

    def tables(self) -> dict[int, list[Score]]:
        """Returns a round robin's scores by group, best first. There are none before its start."""
        has_groups = self.tournament.started_at and not self.tournament.is_ladder
        return scoring.tables(self.pairings.values(), self.entries.values()) if has_groups else {}

    def standings(self) -> list[Standing]:
        """Returns the tables of standings: the final's and then each group's, or the only one."""
        entries, tables = self.by_player(), self.tables()
        if not tables:
            staying = sorted((each for each in entries.values() if each.is_in), key=lambda e: e.place or 0)
            return [
                Standing(None, [StandingRow(each.place, each.player.name, each.points) for each in staying])
            ]
        return [
            Standing(number if len(tables) > 1 else None, [_row(each, scores, entries) for each in scores])
            for number, scores in sorted(tables.items())
        ]


def _row(score: Score, table: Sequence[Score], entries: Mapping[int, Entrant]) -> StandingRow:
    """Returns a player's row of standings, with what puts them ahead of the next one if they tie."""
    entry, below = entries[score.player_id], next((each for each in table if each.place > score.place), score)
    return StandingRow(score.place, entry.player.name, score.points, entry.is_in, score.tie_break(below))


class LockedTournament(Roster):
    """A tournament that this transaction has locked. Changes stay in memory until `save`."""

    def __init__(self, db: Connection, number: int, now: datetime) -> None:
        store.lock_all(db)
        super().__init__(db, number)
        self.db, self.now = db, now
        self._stored = self.tournament, dict(self.entries), dict(self.pairings)
        self._last_number, last_result = pairings.last_number_and_step(db, number)
        self.last_step = max(
            [last_result, *(each.left_step or each.joined_step for each in self.entries.values())]
        )
        self._placed_step = self.last_step  # the last that the entries' places take in
        self._are_places_stale = False

    def refusal(self, fault: Fault) -> TournamentRefusal:
        """Returns the refusal to raise for a fault in this tournament."""
        return TournamentRefusal(self.tournament.id, fault)

    def require_under_way(self) -> None:
        """Raises `Refusal` if the tournament is finished or cancelled."""
        if self.tournament.status is Status.CANCELLED:
            raise self.refusal(Fault.CANCELLED)
        # Not by its status, as a correction lets it run for a moment, until its job finishes it again.
        if self.tournament.finished_at and all(each.result for each in self.pairings.values()):
            raise self.refusal(Fault.FINISHED)

    def change(self, **values: Any) -> None:
        """Sets fields of the tournament, in memory."""
        self.tournament = replace(self.tournament, **values)

    def change_entry(self, entry: Entrant, **values: Any) -> None:
        self.entries[entry.joined_step] = replace(self.entries[entry.joined_step], **values)

    def change_pairing(self, pairing: Pairing, **values: Any) -> Pairing:
        self.pairings[pairing.number] = self.pairings[pairing.number]._replace(**values)
        return self.pairings[pairing.number]

    def add_pairing(self, white_id: int, black_id: int, **values: Any) -> Pairing:
        self._last_number += 1
        pairing = Pairing(self._last_number, white_id, black_id, **values)
        self.pairings[pairing.number] = pairing
        return pairing

    def prepare_correction(self, pairing: Pairing) -> None:
        """Lets the result of a pairing be changed. On a ladder, the places then need a replay."""
        self.pairings[pairing.number] = pairing
        self.forget_places()

    def forget_places(self) -> None:
        """Has the places worked out again, after a change that is no new step."""
        self._are_places_stale = True

    def set_result(self, pairing: Pairing, result: str, forfeit: Forfeit | None = None) -> Pairing:
        """Gives a pairing its result. One that replaces another keeps its place in the history."""
        step, ended_at = pairing.step or self._next_step(), pairing.ended_at or self.now
        return self.change_pairing(pairing, result=result, forfeit=forfeit, step=step, ended_at=ended_at)

    def enter(self, player: Player) -> None:
        """Adds a player to the tournament's entries. One who comes back to a ladder keeps their points."""
        played = (
            pairings.of_players(self.db, self.tournament.id, player) if player.id in self.by_player() else []
        )
        step = self._next_step()
        self.entries[step] = Entrant(player, step, points=scoring.ladder_points(played)[player.id])

    def take_out(self, player: Player, was_absent: bool = False) -> None:
        """Withdraws a player, and scores their remaining games as lost. `progress` ends those that run.

        They lose those games before they go, so that on a ladder their challengers take their place. The
        exception is a game that a no-show never moved in, from which the challenger gains nothing.
        """
        entry = self.by_player()[player.id]
        if self.tournament.status is Status.OPEN:
            pairings.remove_entry(self.db, self.tournament.id, self.entries.pop(entry.joined_step))
            self.forget_places()
            return
        for each in self._remaining(player):
            game = games.get(self.db, each.game_id) if each.game_id else None
            has_moved = game is not None and game.has_moved(game.side_of(player))
            if has_moved or not was_absent:
                self._lose(each, player, None if has_moved and not was_absent else Forfeit.LEFT)
        self.change_entry(entry, left_step=self._next_step(), was_absent=was_absent)
        self.forfeit_remaining(player)

    def forfeit_remaining(self, player: Player) -> None:
        """Scores the undecided games of a player who has left as forfeits."""
        for each in self._remaining(player):
            self._lose(each, player, Forfeit.LEFT)

    def _remaining(self, player: Player) -> list[Pairing]:
        return [each for each in self.pairings_of(player) if each.result is None]

    def _lose(self, pairing: Pairing, loser: Player, forfeit: Forfeit | None) -> None:
        self.set_result(pairing, Side(pairing.players.index(loser.id)).other.wins, forfeit)

    def work_out_places(self) -> None:
        """Brings every entry's place and points up to date with the results."""
        if self._placed_step == self.last_step and not self._are_places_stale:
            return
        if self.tournament.is_ladder:
            self.set_places(scoring.ladder(self.entries.values(), self.pairings.values(), self._placed_step))
        else:
            self.set_places(scoring.overall(self.tables()))

    def set_places(self, placed: Mapping[int, tuple[int, float]]) -> None:
        """Gives every entry its player's place and points. One that has left a ladder has none."""
        for entry in list(self.entries.values()):
            has_place = entry.player.id in placed and (entry.is_in or not self.tournament.is_ladder)
            place, points = placed[entry.player.id] if has_place else (None, 0)
            if (place, points) != (entry.place, entry.points):
                self.change_entry(entry, place=place, points=points)
        self._placed_step, self._are_places_stale = self.last_step, False

    def save(self) -> None:
        """Writes what has changed to the database, with the places that follow from it."""
        self.work_out_places()
        (tournament, entries, played), number = self._stored, self.tournament.id
        if self.tournament != tournament:
            store.save(self.db, self.tournament)
            if not self.tournament.takes_entries:
                invitees.drop_all(self.db, number)
        pairings.put_entries(
            self.db, number, [e for at, e in self.entries.items() if e is not entries.get(at)]
        )
        pairings.put(self.db, number, [p for at, p in self.pairings.items() if p is not played.get(at)])
        self._stored = self.tournament, dict(self.entries), dict(self.pairings)

    def everyone(self) -> list[Player]:
        """Returns the players who are still in, and the organiser."""
        return list(dict.fromkeys(filter(None, [*self.entrants(), self.tournament.organiser])))

    def tell(
        self,
        readers: Iterable[Player],
        event: Event,
        own_values: Mapping[int, Mapping[str, Any]] | None = None,
    ) -> None:
        """Has the tournament's job mail an event to some players. `own_values` are as for a bulletin."""
        bulletins.add(self.db, self.tournament.topic, event, [each.id for each in readers], own_values)

    def _next_step(self) -> int:
        self.last_step += 1
        return self.last_step
