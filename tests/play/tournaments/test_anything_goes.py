"""Random joins, withdrawals, deleted accounts, timeouts, vacations and corrections, while time passes."""

import os
from collections import Counter
from itertools import combinations
from random import Random

from pbem.play.archive import rating
from pbem.store.db import tables
from tests.support.tournaments import NAMES, ORGANISER, Members

GAINS = {"1-0": (1, 0), "0-1": (0, 1), "1/2-1/2": (0.5, 0.5)}
PEOPLE = NAMES[:6]


def table_by_hand(players, games):
    """Each player's place and points, by the rules in the manual. A game is White, Black and a result."""

    def against(player, opponents):
        return [
            GAINS[result][pair.index(player)]
            for *pair, result in games
            if result in GAINS and player in pair and pair[1 - pair.index(player)] in opponents
        ]

    points = {player: sum(against(player, players)) for player in players}

    def merit(player):
        tied = [other for other in players if points[other] == points[player]]
        berger = sum(sum(against(player, [other])) * points[other] for other in players)
        return points[player], sum(against(player, tied)), berger, against(player, players).count(1)

    return {each: (1 + sum(merit(other) > merit(each) for other in players), points[each]) for each in players}


class Season:
    """Tournament 1 is a round robin, and 2 a ladder."""

    def __init__(self, club, dice, seen):
        self.club, self.members, self.dice, self.seen = club, Members(club, len(PEOPLE)), dice, seen
        self.meetings, self.at_once, self.gone = dice.randint(1, 2), dice.randint(1, 3), set()
        kind = "double-round-robin" if self.meetings == 2 else "round-robin"
        self.members.open(f"{kind} evoq players 5 at-once {self.at_once} ends 2026-05-01", PEOPLE[:4])
        self.members.send(ORGANISER, "tournament new ladder evoq at-once 2 ends 2026-05-01 named Rungs")
        club.pbem("tournament", "join", 2, *PEOPLE[1:5])

    def step(self):
        weights = {self.enter: 5, self.go_away: 2, self.move: 3, self.finish: 4, self.wait: 2, self.correct: 4}
        self.dice.choices(list(weights), weights.values())[0]()
        self.check()

    def send(self, name, text):
        return [] if name in self.gone else self.members.send(name, text)

    def enter(self):
        if self.club.rows("tournaments")[0].status == "open":
            self.send(self.dice.choice(PEOPLE[3:]), "join 1")
        else:
            self.send(self.dice.choice(PEOPLE), self.dice.choice(["join 2", "climb 2", "climb 2"]))

    def go_away(self):
        name = self.dice.choice(PEOPLE)
        ways = ["leave 1", "leave 2", "vacation 12", "vacation 5", "vacation off", "delete account"]
        for mail in self.send(name, self.dice.choice(ways)):
            if mail.kind == "confirm":
                self.club.reply(mail, "yes")
                self.gone.add(name)

    def move(self):
        for game in self.members.running():
            self.members.move(game, self.dice.randint(0, 2) if game.ply < 4 else 0)

    def finish(self):
        if running := self.members.running():
            game = self.dice.choice(running)
            self.members.end(game, self.dice.choice([game.white.name, game.black.name, None]))

    def wait(self):
        self.club.wait(days=self.dice.choice([1, 4, 8]), minutes=7)  # never to the second of a deadline

    def correct(self):
        if games := self.club.rows("games"):
            game, result = self.dice.choice(games), self.dice.choice(list(GAINS))
            how = self.dice.choice(["score", "decide", "cancel", "reopen", "reopen"])
            if how == "score":
                self.send(ORGANISER, f"tournament score {game.tournament_id} {game.id} {result}")
            else:
                self.club.pbem("game", how, game.id, *([result] if how == "decide" else []))

    def check(self):
        while self.club.timers.run_next():
            pass
        with self.club.database.write() as db:  # as if it had been sent, since drawing it all would be slow
            waiting = tables.outbox.update().filter_by(state="waiting")
            db.execute(waiting.values(state="sent", left_at=tables.outbox.c.queued_at))
        assert {row.state for row in self.club.rows("inbox")} <= {"handled", "erased"}
        assert not [row for row in self.club.rows("jobs") if row.error]
        games, pairings = self.club.rows("games"), self.club.rows("pairings")
        assert sorted((row.id, row.status == "running") for row in games) == sorted(
            (row.game_id, row.is_running) for row in pairings if row.game_id
        )
        ladder = self.members.table(2)
        assert [place for place, *_ in ladder] == list(range(1, len(ladder) + 1))
        if pairings := [row for row in pairings if row.tournament_id == 1]:
            self.check_round_robin({row.id: row for row in games}, pairings)

    def check_round_robin(self, games, pairings):
        entries = {row.player_id: row for row in self.club.rows("entries") if row.tournament_id == 1}
        met = Counter(tuple(sorted((row.white_id, row.black_id))) for row in pairings)
        assert met == dict.fromkeys(combinations(sorted(entries), 2), self.meetings)

        played = []
        for record in self.members.records():
            game = games[int(record.tags["Site"].rpartition("/")[2])]
            played.append((game.white_id, game.black_id, record.result))
            self.seen[record.tags.get("Termination")] += 1
            assert not (game.rated and record.tags.get("Termination") == "forfeit")
        busy = Counter(each for row in pairings if row.is_running for each in (row.white_id, row.black_id))
        for row in (row for row in pairings if row.game_id is None):
            if row.forfeit:
                played.append((row.white_id, row.black_id, row.result))
                self.seen["unplayed"] += 1
            elif row.result is None:
                assert max(busy[row.white_id], busy[row.black_id]) >= self.at_once
                assert entries[row.white_id].left_step is entries[row.black_id].left_step is None
        names = {row.id: row.name for row in self.club.rows("players")}
        expected = [(place, names[each], points) for each, (place, points) in table_by_hand(entries, played).items()]
        assert sorted(self.members.table()) == sorted(expected)

    def check_the_end(self):
        self.club.wait(days=70)
        self.check()
        assert not self.members.running()
        assert {row.status for row in self.club.rows("tournaments")} <= {"finished", "cancelled"}
        assert all(row.result for row in self.club.rows("pairings"))
        counted = self.club.rows("ratings")
        with self.club.database.write() as db:
            rating.rebuild(db)
        assert self.club.rows("ratings") == counted


def test_every_tournament_ends_with_the_table_that_its_records_give(new_club):
    seen = Counter()
    for seed in range(int(os.environ.get("RANDOM_CLUBS", "3"))):
        season = Season(new_club(), Random(seed), seen)
        for _ in range(40):
            season.step()
        season.check_the_end()
        season.club.close()
    assert {"forfeit", "resignation", "adjudication", "unplayed"} <= set(seen)
