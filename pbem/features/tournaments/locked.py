"""A tournament loaded with all its entries and pairings, to be read or, under the lock, changed."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime
from typing import Any

from pbem.db import Connection
from pbem.features.tournaments import pairings, scoring, store
from pbem.features.tournaments.descriptions import Standing, StandingRow
from pbem.features.tournaments.pairings import Entrant, Forfeit, Pairing
from pbem.features.tournaments.refusals import Fault, TournamentRefusal
from pbem.features.tournaments.store import Status, Tournament
from pbem.play.accounts import mailboxes
from pbem.play.accounts.players import Player
from pbem.play.events import Event
from pbem.play.notices import post
from pbem.play.notices.notices import Notice
from pbem.play.notices.post import Outgoing


class Roster:
    """A read-only copy of a tournament with its entries and pairings. Raises `Refusal` if there is none."""

    def __init__(self, db: Connection, number: int) -> None:
        found = store.get(db, number)
        if found is None:
            raise TournamentRefusal(number, Fault.NO_SUCH_TOURNAMENT)
        self.tournament: Tournament = found
        self.entries = {each.joined_step: each for each in pairings.entries_of(db, number)}
        self.pairings = {each.number: each for each in pairings.of(db, number)}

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

    def standings(self) -> list[Standing]:
        """Returns the tables of standings: the final's and then each group's, or the only one."""
        entries = self.by_player()
        if self.tournament.is_ladder or not self.pairings:
            staying = sorted((each for each in entries.values() if each.is_in), key=lambda e: e.place or 0)
            return [
                Standing(None, [StandingRow(each.place, each.player.name, each.points) for each in staying])
            ]
        tables = scoring.tables(self.pairings.values())
        return [
            Standing(
                number if len(tables) > 1 else None,
                [
                    StandingRow(score.place, entry.player.name, score.points, entry.is_in)
                    for score in scores
                    for entry in [entries[score.player_id]]
                ],
            )
            for number, scores in sorted(tables.items())
        ]


class LockedTournament(Roster):
    """A tournament that this transaction has locked. Changes stay in memory until `save`."""

    def __init__(self, db: Connection, number: int, now: datetime) -> None:
        store.lock_all(db)
        super().__init__(db, number)
        self.db, self.now = db, now
        self._stored = self.tournament, dict(self.entries), dict(self.pairings)
        steps = [step for each in self.entries.values() for step in (each.joined_step, each.left_step)]
        self._step = max(filter(None, [*steps, *(each.step for each in self.pairings.values())]), default=0)

    def refusal(self, fault: Fault) -> TournamentRefusal:
        """Returns the refusal to raise for a fault in this tournament."""
        return TournamentRefusal(self.tournament.id, fault)

    def require_under_way(self) -> None:
        """Raises `Refusal` if the tournament is finished or cancelled."""
        if self.tournament.status is Status.FINISHED:
            raise self.refusal(Fault.FINISHED)
        if self.tournament.status is Status.CANCELLED:
            raise self.refusal(Fault.CANCELLED)

    def change(self, **values: Any) -> None:
        """Sets fields of the tournament, in memory."""
        self.tournament = replace(self.tournament, **values)

    def change_entry(self, entry: Entrant, **values: Any) -> None:
        self.entries[entry.joined_step] = replace(self.entries[entry.joined_step], **values)

    def change_pairing(self, pairing: Pairing, **values: Any) -> Pairing:
        self.pairings[pairing.number] = self.pairings[pairing.number]._replace(**values)
        return self.pairings[pairing.number]

    def add_pairing(self, white_id: int, black_id: int, **values: Any) -> Pairing:
        pairing = Pairing(len(self.pairings) + 1, white_id, black_id, **values)
        self.pairings[pairing.number] = pairing
        return pairing

    def set_result(self, pairing: Pairing, result: str, forfeit: Forfeit | None = None) -> Pairing:
        """Gives a pairing its result. One that replaces another keeps its place in the history."""
        step, ended_at = pairing.step or self._next_step(), pairing.ended_at or self.now
        return self.change_pairing(pairing, result=result, forfeit=forfeit, step=step, ended_at=ended_at)

    def enter(self, player: Player) -> None:
        """Adds a player to the tournament's entries."""
        step = self._next_step()
        self.entries[step] = Entrant(player, step)

    def take_out(self, player: Player, was_absent: bool = False) -> None:
        """Withdraws a player, and scores their remaining games as lost.

        `progress` ends those that are running.
        """
        entry = self.by_player()[player.id]
        if self.tournament.status is Status.OPEN:
            pairings.remove_entry(self.db, self.tournament.id, self.entries.pop(entry.joined_step))
            return
        self.change_entry(entry, left_step=self._next_step(), was_absent=was_absent)
        for each in self.pairings_of(player):
            if each.result is None:
                self.set_result(each, "0-1" if each.white_id == player.id else "1-0", Forfeit.LEFT)

    def work_out_places(self) -> None:
        """Recomputes every entry's place and points from the results."""
        entries, played = list(self.entries.values()), list(self.pairings.values())
        is_ladder = self.tournament.is_ladder
        placed = scoring.ladder(entries, played) if is_ladder else scoring.overall(scoring.tables(played))
        for entry in entries:
            has_place = entry.player.id in placed and (entry.is_in or not is_ladder)
            place, points = placed[entry.player.id] if has_place else (None, 0)
            if (place, points) != (entry.place, entry.points):
                self.change_entry(entry, place=place, points=points)

    def save(self) -> None:
        """Writes what has changed to the database."""
        (tournament, entries, played), number = self._stored, self.tournament.id
        if self.tournament != tournament:
            store.save(self.db, self.tournament)
            if not self.tournament.takes_entries:
                store.drop_invitations(self.db, number)
        pairings.put_entries(
            self.db, number, [e for at, e in self.entries.items() if e is not entries.get(at)]
        )
        pairings.put(self.db, number, [p for at, p in self.pairings.items() if p is not played.get(at)])
        self._stored = self.tournament, dict(self.entries), dict(self.pairings)

    def everyone(self) -> list[Player]:
        """Returns the players who are still in, and the organiser."""
        return list(dict.fromkeys(filter(None, [*self.entrants(), self.tournament.organiser])))

    def tell(self, readers: Iterable[Player], event_for: Callable[[Player], Event]) -> None:
        """Queues a mail to each reader with the event made for them. It may be held for a digest."""
        events = {reader.id: event_for(reader) for reader in readers}
        to_send = [
            Outgoing(boxes, Notice(events=[events[reader]], topic=self.tournament.topic), can_wait=True)
            for reader, boxes in mailboxes.of_players(self.db, events).items()
        ]
        post.queue(self.db, to_send, self.now)

    def _next_step(self) -> int:
        self._step += 1
        return self._step
