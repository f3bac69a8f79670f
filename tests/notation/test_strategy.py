"""What each game tells a search, checked against its full list of turns."""

import random
import tomllib
from itertools import product

import pytest

import notation
from notation.boards import members
from notation.evoq import evaluation as evoq_evaluation
from notation.evoq.evaluation import FASTEST, reach
from notation.evoq.legal_turns import last_steps
from notation.registry import STRATEGIES
from notation.strategy import Breadth
from notation.vocare import evaluation as vocare_evaluation
from tests.notation.positions import crowded_evoq, crowded_vocare, evoq, vocare

ARMIES = notation.position("vocare", "ssssssss/s6v/8/8/1k6/V7/3S4/8 w a3,b3,c3,c2 g6,h6 30")


def last_stand(seed):
    """A Black corner city with at most two defenders, and White units near it."""
    dice = random.Random(seed)
    walls = ["a3", "b3", "c3", "c2", "c1"]
    outside = dice.sample(["a4", "b4", "c4", "d4", "d3", "d2", "d1", "e2", "e4", "b5"], 4)
    units = [dice.choice("KJJ") + outside[0], dice.choice("SK") + outside[1]]
    units += ["s" + tile for tile in dice.sample([*outside[2:], "b2", "c3", "b3"], dice.randint(0, 2))]
    heights = ",".join(f"{tile}:{dice.choice([1, 1, 2, 3])}" for tile in walls)
    return vocare(" ".join(units), "-", heights, size=6)


def in_play(make, count):
    for position in map(make, range(count)):
        if not position.outcome():
            strategy = STRATEGIES[position.variant]
            yield position, strategy, strategy.read(position.fen())


def worth(position):
    strategy = STRATEGIES[position.variant]
    return strategy.evaluate(strategy.read(position.fen()))


@pytest.mark.parametrize("make", [crowded_evoq, crowded_vocare, last_stand])
def test_a_winning_turn_is_found_exactly_when_there_is_one(make):
    answers = set()
    for position, strategy, state in in_play(make, 60):
        turn = strategy.winning_turn(state)
        if turn:
            assert position.play(turn).outcome(), position
        else:
            attacks = (turn for turn in position.legal_turns() if "x" in str(turn))
            assert not any(position.play(attack).outcome() for attack in attacks), position
        answers.add(bool(turn))
    assert answers == {True, False}


@pytest.mark.parametrize("make", [crowded_evoq, crowded_vocare, last_stand])
def test_every_candidate_is_legal(make):
    for position, strategy, state in in_play(make, 100):
        if not strategy.winning_turn(state):
            quiet = [turn for breadth in Breadth for turn in strategy.quiet_turns(state, breadth)]
            for turn in {*strategy.captures(state), *quiet}:
                assert position.parse(str(turn)) == turn


@pytest.mark.parametrize("make", [crowded_vocare, last_stand])
def test_every_costly_turn_is_legal_and_leaves_a_game_to_search(make):
    found = 0
    for position, strategy, state in in_play(make, 15):
        for turn in strategy.costly_turns(state):
            assert not position.play(turn).outcome()
            found += 1
    assert found > 100


def test_vocare_builds_beside_a_breach_so_that_it_cannot_be_mended():
    position = vocare("Ke3 sa8", "a3,b3,c3,d3,e3,f3,g3,h3", "a5,b5,c5,g5,h5,c6,d6,e6,f6,g6,d7,e7,f7")
    strategy = STRATEGIES["vocare"]
    turns = strategy.quiet_turns(strategy.read(position.fen()), Breadth.NARROW)
    assert any("+e4" in str(turn) for turn in turns)


def test_evoq_captures_reach_every_piece_that_can_be_taken():
    def takings(turns):
        return {(turn.origin, turn.target, turn.fuses_into) for turn in turns if turn.captures}

    for position, strategy, state in in_play(crowded_evoq, 150):
        if not strategy.winning_turn(state):
            assert takings(strategy.captures(state)) == takings(position.legal_turns()), position


def test_evoqs_remembered_reach_is_the_rules_reach():
    for _, _, state in in_play(crowded_evoq, 60):
        for origin, speed in product(members(state.friends), range(FASTEST + 1)):
            ends = origin, speed, state.friends, state.enemies
            assert reach(*ends) == last_steps(*ends)


@pytest.mark.parametrize("evaluation", [evoq_evaluation, vocare_evaluation])
def test_every_weight_belongs_to_a_feature_that_some_position_has(evaluation):
    name = evaluation.__name__.split(".")[1]
    makers = {"evoq": [crowded_evoq], "vocare": [crowded_vocare, last_stand, lambda _: ARMIES]}[name]
    states = [state for make in makers for _, _, state in in_play(make, 100)]
    sides = [features for state in states for features in evaluation.measure(state)]
    used = [feature for feature, *counts in zip(evaluation.WEIGHTS.names, *sides, strict=True) if any(counts)]
    assert used == list(tomllib.loads(evaluation.WEIGHTS.file.read_text()))


def test_vocare_walls_off_the_board_from_an_enemy_that_keeps_to_a_corner():
    position = vocare("Ve6 va8", "a5,b5,c5,d5,e5,e6", "a7,b7,c7,c8")
    strategy = STRATEGIES["vocare"]
    turns = strategy.quiet_turns(strategy.read(position.fen()), Breadth.NARROW)
    closed = [strategy.read(position.play(turn).fen()).cities(notation.Side.WHITE) for turn in turns]
    assert max(city.bit_count() for cities in closed for city in cities) > 32


def test_a_city_with_billions_of_summons_gives_few_candidates():
    wall = ",".join(f"{column}5" for column in "abcdefghijkl")
    strategy = STRATEGIES["vocare"]
    state = strategy.read(vocare("Va1 Vc2 Ve3 vl12", wall, size=12).fen())
    turns = list(map(str, strategy.quiet_turns(state, Breadth.WIDEST)))
    assert len(turns) < 200
    assert any(turn.startswith("S@") for turn in turns)


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        (evoq("Ee2 ee8 Dd3"), evoq("Ee2 ee8 Ud3")),
        (evoq("Ee2 ee8", pits="p"), evoq("Ee2 ee8")),
        (evoq("Ee2 ee8 ud7", side="b"), evoq("Ee2 ee8 ud7")),
        (vocare("Kd1 sd8"), vocare("Sd1 Se1 sd8")),
        (vocare("Sc1 sd8", "a2,b1,b2"), vocare("Sc1 sd8", "a2,b2")),
        (vocare("Sc1 sd8", "a2,b2", "e5"), vocare("Sc1 sd8", "a1,a2", "e5")),
        (vocare("Vd4 sh8"), vocare("Va1 sh8")),
    ],
)
def test_the_evaluation_prefers(better, worse):
    assert worth(better) > worth(worse)


def test_strategies_are_keyed_by_game_name():
    assert set(STRATEGIES) == set(notation.GAMES)
