"""Random joins, withdrawals, deleted accounts, timeouts, vacations and corrections, while time passes."""

import os
from collections import Counter
from itertools import combinations

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from pbem.play.archive import rating
from tests.support.tournaments import NAMES, ORGANISER, Members

GAINS = {"1-0": (1, 0), "0-1": (0, 1), "1/2-1/2": (0.5, 0.5)}
PEOPLE = NAMES[:6]
people, picks, results = st.sampled_from(PEOPLE), st.integers(0, 99), st.sampled_from(list(GAINS))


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


class Season(RuleBasedStateMachine):
    """Tournament 1 is a round robin, and 2 a ladder."""

    def __init__(self, club, seen):
        super().__init__()
        self.club, self.members, self.seen = club, Members(club, len(PEOPLE)), seen
        self.gone, self.is_set_up = set(), False

    @initialize(meetings=st.integers(1, 2), at_once=st.integers(1, 3), size=st.sampled_from([3, 4, 4, 5]))
    def set_up(self, meetings, at_once, size):
        self.meetings, self.at_once, self.is_set_up = meetings, at_once, True
        kind = "double-round-robin" if meetings == 2 else "round-robin"
        self.members.open(f"{kind} evoq players {min(size, 4)} at-once {at_once} ends 2026-05-01", PEOPLE[: size - 1])
        self.members.send(ORGANISER, "tournament new ladder evoq at-once 2 ends 2026-05-01 named Rungs")
        self.club.pbem("tournament", "join", 2, *PEOPLE[1:5])

    def send(self, name, text):
        return [] if name in self.gone else self.members.send(name, text)

    @rule(name=people, text=st.sampled_from(["join 1", "join 1", "join 2", "climb 2", "climb 2"]))
    def enter(self, name, text):
        self.send(name, text)

    @rule(name=people, text=st.sampled_from(["leave 1", "leave 2", "vacation 12", "vacation off", "delete account"]))
    def go_away(self, name, text):
        for mail in self.send(name, text):
            if mail.kind == "confirm":
                self.club.reply(mail, "yes")
                self.gone.add(name)

    @rule(pick=picks, plies=st.integers(1, 2))
    def move(self, pick, plies):
        if running := self.members.running():
            game = running[pick % len(running)]
            self.members.move(game, plies if game.ply < 4 else 0)

    @rule(pick=picks, side=st.integers(0, 2))
    def finish_a_game(self, pick, side):
        if running := self.members.running():
            game = running[pick % len(running)]
            self.members.end(game, [game.white.name, game.black.name, None][side])

    @rule(days=st.sampled_from([1, 4, 8]))
    def wait(self, days):
        self.club.after(days=days)

    @rule(pick=picks, result=results, how=st.sampled_from(["score", "decide", "cancel", "reopen", "reopen"]))
    def correct(self, pick, result, how):
        if games := self.club.rows("games"):
            game = games[pick % len(games)]
            if how == "score":
                self.send(ORGANISER, f"tournament score {game.tournament_id} {game.id} {result}")
            else:
                self.club.pbem("game", how, game.id, *([result] if how == "decide" else []))

    @invariant()
    def games_and_tables_agree(self):
        self.club.run()
        assert {row.state for row in self.club.rows("inbox")} <= {"handled", "erased"}
        assert not [row for row in self.club.rows("jobs") if row.error]
        if not self.is_set_up:
            return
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

    def teardown(self):
        if self.is_set_up:
            self.club.after(days=70)
            self.games_and_tables_agree()
            assert not self.members.running()
            assert {row.status for row in self.club.rows("tournaments")} <= {"finished", "cancelled"}
            assert all(row.result for row in self.club.rows("pairings"))
        counted = self.club.rows("ratings")
        with self.club.database.write() as db:
            rating.rebuild(db)
        assert self.club.rows("ratings") == counted
        self.club.close()


def test_every_tournament_ends_with_the_table_that_its_records_give(new_club):
    runs, seen = int(os.environ.get("RANDOM_CLUBS", "4")), Counter()
    run_state_machine_as_test(
        lambda: Season(new_club(), seen), settings=settings(max_examples=runs, stateful_step_count=30)
    )
    assert {"forfeit", "resignation", "unplayed"} <= set(seen)
