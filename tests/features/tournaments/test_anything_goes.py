"""Random joins, withdrawals, deleted accounts, timeouts, vacations and corrections, while time passes."""

import os
import re
from collections import Counter
from datetime import UTC, datetime
from functools import partial
from itertools import combinations
from random import Random

from pbem.features.tournaments import scoring
from pbem.features.tournaments.locked import Roster
from pbem.play.games import ratings
from pbem.play.queues.outbox import OUTBOX
from tests.support.club import kinds
from tests.support.tournaments import NAMES, ORGANISER, Members

GAINS = {"1-0": (1, 0), "0-1": (0, 1), "1/2-1/2": (0.5, 0.5)}
PEOPLE = NAMES[:6]
MUST_HAPPEN = {
    *("join", "climb during a game", "leave during a game"),
    *("vacation during a game", "delete account during a game"),
    *("tournament score", "decide", "cancel", "reopen", "over before its end date"),
    *("forfeit", "time forfeit", "resignation", "adjudication", "unplayed"),
}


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

    return {
        each: (1 + sum(merit(other) > merit(each) for other in players), points[each]) for each in players
    }


class Season:
    """Tournament 1 is a round robin, and 2 a ladder."""

    def __init__(self, club, dice, seen):
        self.club, self.members, self.dice, self.seen = club, Members(club, len(PEOPLE)), dice, seen
        self.meetings, self.at_once, self.gone = dice.randint(1, 2), dice.randint(1, 3), set()
        self.has_reopened = False
        kind = "double-round-robin" if self.meetings == 2 else "round-robin"
        self.members.open(f"{kind} evoq players 5 at-once {self.at_once} ends 2026-05-01", PEOPLE[:4])
        self.members.send(ORGANISER, "tournament new ladder evoq at-once 2 ends 2026-05-01 named Rungs")
        club.pbem("tournament", "join", 2, *PEOPLE[1:5])

    def play(self):
        """The steps are shuffled and not drawn, so that each season has every kind."""
        ways = ["leave 1", "leave 2", "vacation 12", "vacation 5", "vacation off", "delete account"]
        steps = [
            *[self.enter] * 10,
            *[self.move, self.finish] * 6,
            *[self.wait] * 5,
            *(partial(self.go_away, way) for way in ways),
            *(partial(self.correct, how) for how in ["score", "decide", "cancel", "reopen", "reopen"]),
        ]
        for step in self.dice.sample(steps, len(steps)):
            step()
            self.check()

    def send(self, name, text):
        verb = re.sub(" [0-9].*", "", text) + (" during a game" if self.members.running(name) else "")
        mails = [] if name in self.gone else self.members.send(name, text)
        self.seen[verb] += bool(mails) and "refused" not in kinds(mails)
        return mails

    def enter(self):
        if self.club.rows("tournaments")[0].status == "open":
            self.send(self.dice.choice(PEOPLE[3:]), "join 1")
        else:
            self.send(self.dice.choice(PEOPLE), self.dice.choice(["join 2", "climb 2", "climb 2"]))

    def go_away(self, way):
        """Someone whose clock is running, if there is anyone."""
        waited_for = [game.to_move.name for game in self.members.running()]
        name = self.dice.choice(waited_for or PEOPLE)
        for mail in self.send(name, way):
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

    def correct(self, how):
        """The organiser takes any game, and the operator one that is over."""
        if games := [row for row in self.club.rows("games") if how == "score" or row.status != "running"]:
            game = self.dice.choice(games)
            result = self.dice.choice([each for each in GAINS if each != game.result])
            if how == "score":
                self.send(ORGANISER, f"tournament score {game.topic.number} {game.id} {result}")
            elif self.club.pbem("game", how, game.id, *([result] if how == "decide" else [])).exit_code == 0:
                self.has_reopened |= how == "reopen"
                self.seen[how] += 1
            self.check_ratings()

    def check(self):
        while self.club.timers.run_next():
            pass
        with self.club.database.write() as db:  # as if it had been sent, since drawing it all would be slow
            waiting = OUTBOX.update().filter_by(state="waiting")
            db.execute(waiting.values(state="sent", left_at=OUTBOX.c.queued_at))
        assert {row.state for row in self.club.rows("inbox")} <= {"handled", "erased"}
        assert not [row for row in self.club.rows("jobs") if row.error]
        games, pairings = self.club.rows("games"), self.club.rows("pairings")
        assert sorted((row.id, row.status == "running") for row in games) == sorted(
            (row.game_id, row.is_running) for row in pairings if row.game_id
        )
        ladder = self.members.table(2)
        assert [place for place, *_ in ladder] == list(range(1, len(ladder) + 1))
        with self.club.database.read() as db:
            whole = Roster(db, 2, with_history=True)
        replayed = scoring.ladder(whole.entries.values(), whole.pairings.values())
        assert [(place, points) for place, _, points in ladder] == list(replayed.values())
        assert [name for _, name, _ in ladder] == [whole.by_player()[each].player.name for each in replayed]
        busy = Counter(
            (row.tournament_id, each)
            for row in pairings
            if row.is_running
            for each in (row.white_id, row.black_id)
        )
        if not self.has_reopened:  # which may give a player one game too many
            assert all(count <= (self.at_once, 2)[number - 1] for (number, _), count in busy.items())
        if pairings := [row for row in pairings if row.tournament_id == 1]:
            self.check_round_robin({row.id: row for row in games}, pairings)

    def check_round_robin(self, games, pairings):
        entries = {row.player_id: row for row in self.club.rows("entries") if row.tournament_id == 1}
        played, to_come = [], []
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
                continue
            to_come.append((row.white_id, row.black_id))
            if row.result is None:
                assert max(busy[row.white_id], busy[row.black_id]) >= self.at_once
                assert entries[row.white_id].left_step is entries[row.black_id].left_step is None
            else:  # only the end date keeps two players who are still in from meeting
                assert self.club.now > datetime(2026, 5, 1, tzinfo=UTC)
        met = Counter(tuple(sorted(each[:2])) for each in [*played, *to_come])
        assert met == dict.fromkeys(combinations(sorted(entries), 2), self.meetings)
        names = {row.id: row.name for row in self.club.rows("players")}
        expected = [
            (place, names[each], points) for each, (place, points) in table_by_hand(entries, played).items()
        ]
        assert sorted(self.members.table()) == sorted(expected)

    def check_the_end(self):
        self.seen["over before its end date"] += self.members.json()["status"] == "finished"
        self.club.wait(days=70)
        self.check()
        assert not self.members.running()
        assert {row.status for row in self.club.rows("tournaments")} <= {"finished", "cancelled"}
        assert all(row.result for row in self.club.rows("pairings"))
        self.check_ratings()

    def check_ratings(self):
        counted = self.club.rows("ratings")
        with self.club.database.write() as db:
            ratings.rebuild(db)
        assert self.club.rows("ratings") == counted


def test_every_tournament_ends_with_the_table_that_its_records_give(new_club):
    seen = Counter()
    for seed in range(int(os.environ.get("RANDOM_CLUBS", "4"))):
        season = Season(new_club(), Random(seed), seen)
        season.play()
        season.check_the_end()
        season.club.close()
    assert sorted(MUST_HAPPEN - set(+seen)) == []
