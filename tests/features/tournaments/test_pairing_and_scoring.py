"""The arithmetic of tournaments, with no database."""

from collections import Counter
from itertools import combinations, pairwise, permutations

import pytest

from pbem.features.tournaments import scoring, stages
from pbem.features.tournaments.pairings import Entrant, Forfeit, Pairing
from pbem.play.accounts.players import Player

# The Berger tables of the FIDE Handbook, C.05, Annex 1. With one player fewer, the highest number is a bye.
BERGER = {
    4: "1-4 2-3, 4-3 1-2, 2-4 3-1",
    6: "1-6 2-5 3-4, 6-4 5-3 1-2, 2-6 3-1 4-5, 6-5 1-4 2-3, 3-6 4-2 5-1",
    8: """1-8 2-7 3-6 4-5, 8-5 6-4 7-3 1-2, 2-8 3-1 4-7 5-6, 8-6 7-5 1-4 2-3, 3-8 4-2 5-1 6-7,
        8-7 1-6 2-5 3-4, 4-8 5-3 6-2 7-1""",
    10: """1-10 2-9 3-8 4-7 5-6, 10-6 7-5 8-4 9-3 1-2, 2-10 3-1 4-9 5-8 6-7, 10-7 8-6 9-5 1-4 2-3,
        3-10 4-2 5-1 6-9 7-8, 10-8 9-7 1-6 2-5 3-4, 4-10 5-3 6-2 7-1 8-9, 10-9 1-8 2-7 3-6 4-5,
        5-10 6-4 7-3 8-2 9-1""",
    12: """1-12 2-11 3-10 4-9 5-8 6-7, 12-7 8-6 9-5 10-4 11-3 1-2, 2-12 3-1 4-11 5-10 6-9 7-8,
        12-8 9-7 10-6 11-5 1-4 2-3, 3-12 4-2 5-1 6-11 7-10 8-9, 12-9 10-8 11-7 1-6 2-5 3-4,
        4-12 5-3 6-2 7-1 8-11 9-10, 12-10 11-9 1-8 2-7 3-6 4-5, 5-12 6-4 7-3 8-2 9-1 10-11,
        12-11 1-10 2-9 3-8 4-7 5-6, 6-12 7-5 8-4 9-3 10-2 11-1""",
    14: """1-14 2-13 3-12 4-11 5-10 6-9 7-8, 14-8 9-7 10-6 11-5 12-4 13-3 1-2,
        2-14 3-1 4-13 5-12 6-11 7-10 8-9, 14-9 10-8 11-7 12-6 13-5 1-4 2-3,
        3-14 4-2 5-1 6-13 7-12 8-11 9-10, 14-10 11-9 12-8 13-7 1-6 2-5 3-4,
        4-14 5-3 6-2 7-1 8-13 9-12 10-11, 14-11 12-10 13-9 1-8 2-7 3-6 4-5,
        5-14 6-4 7-3 8-2 9-1 10-13 11-12, 14-12 13-11 1-10 2-9 3-8 4-7 5-6,
        6-14 7-5 8-4 9-3 10-2 11-1 12-13, 14-13 1-12 2-11 3-10 4-9 5-8 6-7,
        7-14 8-6 9-5 10-4 11-3 12-2 13-1""",
}


@pytest.mark.parametrize("count", range(3, 15))
def test_the_pairings_are_the_published_ones(count):
    published = [
        [tuple(map(int, pair.split("-"))) for pair in pairs.split()]
        for pairs in BERGER[count + count % 2].split(",")
    ]
    without_byes = [[pair for pair in pairs if max(pair) <= count] for pairs in published]
    assert stages.rounds(range(1, count + 1)) == without_byes


@pytest.mark.parametrize("count", range(2, 20))
def test_each_pair_meets_and_colours_are_even(count):
    games = [pair for pairs in stages.rounds(range(count)) for pair in pairs]
    assert sorted(tuple(sorted(pair)) for pair in games) == list(combinations(range(count), 2))
    whites = Counter(white for white, _ in games)
    assert all(abs(2 * whites[player] - (count - 1)) <= 1 for player in range(count))
    double = [pair for pairs in stages.rounds(range(count), is_double=True) for pair in pairs]
    assert sorted(double) == list(permutations(range(count), 2))


@pytest.mark.parametrize("count", range(6, 17, 2))
def test_a_double_round_robin_gives_nobody_a_colour_three_times_running(count):
    games = [pair for pairs in stages.rounds(range(count), is_double=True) for pair in pairs]
    for player in range(count):
        colours = "".join("wb"[pair.index(player)] for pair in games if player in pair)
        assert "www" not in colours and "bbb" not in colours


@pytest.mark.parametrize(("count", "sizes"), [(16, {16}), (17, {8, 9}), (33, {11}), (200, {15, 16})])
def test_groups_are_even_in_size(count, sizes):
    groups = stages.into_groups(range(count))
    assert set(map(len, groups)) == sizes
    assert sorted(player for group in groups for player in group) == list(range(count))


def test_groups_are_even_in_strength():
    assert [group[:4] for group in stages.into_groups(range(1, 21))] == [[1, 4, 5, 8], [2, 3, 6, 7]]


def results(text, **more):
    """`1>2` is a win for 1, and `1=2` a draw."""
    return [
        Pairing(0, int(white), int(black), result={">": "1-0", "=": "1/2-1/2", "*": "*"}[sign], **more)
        for white, sign, black in text.split()
    ]


@pytest.mark.parametrize(
    ("games", "places"),
    [
        pytest.param("2>1 3>2 3=1", {3: 1, 2: 2, 1: 3}, id="points"),
        pytest.param("2>1 1>3 1>4 2>4 3>2 4>3", {2: 1, 1: 2, 4: 3, 3: 4}, id="the game between them"),
        pytest.param("1=2 2>3 4>2 1>4 3>1 3>4", {3: 1, 2: 2, 1: 3, 4: 4}, id="Sonneborn-Berger"),
        pytest.param("1=2 2>3 4>2 1=3 1=4 3=4", {4: 1, 1: 2, 2: 3, 3: 4}, id="Sonneborn-Berger before wins"),
        pytest.param("1=2 2>3 4>2 1=3 1=4 3>4", {2: 1, 3: 1, 4: 1, 1: 4}, id="wins, and then shared"),
        pytest.param("1*2 3>1 3>2", {3: 1, 1: 2, 2: 2}, id="no result"),
    ],
)
def test_what_decides_a_place(games, places):
    assert {score.player_id: score.place for score in scoring.tables(results(games))[1]} == places


def test_finalists_come_first_with_the_points_of_all_their_games():
    games = [
        *results("1>2 1>3 2>3"),
        *results("4>5 4=6 5>6", group_number=2),
        *results("4>1", group_number=scoring.FINAL),
    ]
    expected = {4: (1, 2.5), 1: (2, 2), 2: (3, 1), 5: (3, 1), 6: (5, 0.5), 3: (6, 0)}
    assert scoring.overall(scoring.tables(games)) == expected


@pytest.mark.parametrize(
    ("games", "tie_breaks"),
    [
        ("2>1 1>3 1>4 2>4 3>2 4>3", ["direct", None, "direct"]),
        ("1=2 2>3 4>2 1>4 3>1 3>4", [None, "sonneborn-berger", None]),
        ("1=2 2>3 4>2 1=3 1=4 3>4", [None, None, "wins"]),
    ],
)
def test_what_sets_each_player_apart_from_the_next(games, tie_breaks):
    scores = scoring.tables(results(games))[1]
    assert [upper.tie_break(lower) for upper, lower in pairwise(scores)] == tie_breaks


def test_a_groups_winners_are_the_best_who_stayed():
    scores = scoring.tables(results("1>2 1>3 2=3"))[1]
    assert [scoring.winners(scores, still_in) for still_in in ([1, 2, 3], [2, 3], [])] == [[1], [2, 3], []]


@pytest.mark.parametrize(
    ("games", "order"),
    [
        (results("5>2", challenger_id=5), [1, 5, 2, 3, 4]),
        (results("2>5", challenger_id=5), [1, 2, 3, 4, 5]),
        (results("5=2", challenger_id=5), [1, 2, 3, 4, 5]),
        (results("5>2", challenger_id=5, forfeit=Forfeit.NO_SHOW), [1, 2, 3, 4, 5]),
        (results("5>2 5>4", challenger_id=5), [1, 5, 2, 3, 4]),
    ],
)
def test_a_ladders_order(games, order):
    entries = [Entrant(Player(number, ""), joined_step=number) for number in range(1, 6)]
    games = [each._replace(step=step) for step, each in enumerate(games, 6)]
    assert list(scoring.ladder(entries, games)) == order
