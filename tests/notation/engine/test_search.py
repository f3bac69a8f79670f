"""The bot's choice of turn. The clock stands still unless a test moves it."""

import re
from dataclasses import replace
from functools import reduce
from itertools import count

import pytest

import notation
from notation.engine import search
from notation.engine.search import LEVELS, STOP_SECONDS
from notation.registry import STRATEGIES
from notation.strategy import Breadth
from tests.notation.positions import crowded_evoq, evoq, vocare

every_level = pytest.mark.parametrize("level", LEVELS)
MELEE = notation.position("vocare", "/".join(["V1v1" * 3, "12", "v1V1" * 3, "12"] * 3) + " w - - 40")


def choose(position, level, seed=0, **options):
    return search.choose(position, level, seed, clock=lambda: 0.0, **options)


def can_win(position):
    return any(position.play(turn).outcome() for turn in position.legal_turns())


def play_out(position, white, black, plies):
    seen, turns = {position.repetition_key()}, []
    while not position.outcome() and len(turns) < plies:
        turn = choose(position, (white, black)[position.side], seen=seen)
        position = position.play(turn)
        seen.add(position.repetition_key())
        turns.append(str(turn))
    return position, turns


@every_level
@pytest.mark.parametrize(
    "position",
    [
        evoq("Ee2 ee8 Ue6 dd3"),
        evoq("Ee2 ee8 Se6", pits="g"),  # only with Boost
        vocare("Vd5 sc6 se6 sd7"),
        vocare("Jd4", "-", "a2,b1,b2:2"),
        vocare("Vd4 sb2", "-", "a2,b1,b2"),  # the Soldier shields the wall
    ],
    ids=repr,
)
def test_takes_a_win_in_one(position, level):
    assert position.play(choose(position, level)).outcome()


def test_takes_another_win_when_the_first_is_barred():
    position = evoq("Ee2 ee8 Ue6 Cd8")
    first = choose(position, 1)
    second = choose(position, 1, barred=[str(first)])
    assert second != first
    assert position.play(second).outcome()


def test_avoids_a_loss_in_one_wherever_it_can():
    tried = 0
    for position in map(crowded_evoq, range(40)):
        if not can_win(position) and can_win(position.play(choose(position, 1))):
            avoidable = any(not can_win(position.play(turn)) for turn in position.legal_turns())
            assert can_win(position.play(choose(position, 2))) != avoidable, position
            tried += avoidable
    assert tried


@pytest.mark.parametrize("level", LEVELS[1:3])
def test_walls_itself_in_when_it_cannot_run(level):
    position = vocare("Ka1 jd4")
    turn = choose(position, level)
    assert "+" in str(turn)
    assert not can_win(position.play(turn))


@every_level
def test_plays_the_one_turn_that_is_not_barred(level):
    position = vocare("Sa1 sh8", "b2")
    barred = [str(turn) for turn in position.legal_turns() if str(turn) != "Sa1~b2"]
    assert str(choose(position, level, barred=barred)) == "Sa1~b2"


def test_passes_when_it_must():
    assert str(choose(evoq("Ee2 ee8", decks="-", circles="UP"), 2)) == "pass"


@pytest.mark.parametrize("name", notation.GAMES)
def test_steers_away_from_a_position_that_has_stood(name):
    start = notation.position(name)
    turn = choose(start, 2)
    assert choose(start, 2, seen=[start.play(turn).repetition_key()]) != turn


def test_in_the_lead_it_makes_no_breach_that_is_simply_mended():
    walls = "a2,b1,b2,c1,c2,d1,d2,e1,e2", "a4,a5,b4,b5,c4,c5,d4,d5,d6,e4,e5,e6,f4,f5,f6,f8,g3,g4,g5,g6,h3,h6"
    siege = vocare("Sa1 Vb1 Kd1 ja3 jb4 vg4 ja6 sc6 vd6 sc7 sg7 sh7 sa8 sb8 sc8 sg8", *walls, side="b")

    def can_be_undone(turn):
        after = siege.play(turn)
        building = (reply for reply in after.legal_turns() if not set("x~") & set(str(reply)))
        return any(after.play(reply).repetition_key() == siege.repetition_key() for reply in building)

    assert can_be_undone(siege.parse("Ja3xa2xb2"))
    assert not can_be_undone(choose(siege, 3))


def test_only_a_long_search_weighs_a_kill_that_also_mends_the_wall():
    raid = vocare("Vd2 kd4 vh8", "a3,b3,c3,e3,f3,g3,h3")

    def best(work):
        return str(search.Search(raid, search.Level(work, depth=2)).choose(0, ()).turn)

    assert {"xd4", "+d3"} <= set(re.findall(r"[x+]..", best(search.SETTINGS[4].work)))
    assert not {"xd4", "+d3"} <= set(re.findall(r"[x+]..", best(search.SETTINGS[3].work)))


def test_quiet_turns_are_listed_more_broadly_the_more_depth_is_left(monkeypatch):
    whole, asked = STRATEGIES["vocare"], []

    def quiet_turns(state, breadth):
        asked.append(breadth)
        return whole.quiet_turns(state, breadth)

    def breadths_below_the_first_ply(depth):
        asked.clear()
        search.Search(vocare("Sa1 Sb1 sh8 sg8"), search.Level(40_000, depth=depth)).choose(0, ())
        return set(asked[1:])

    monkeypatch.setitem(STRATEGIES, "vocare", replace(whole, quiet_turns=quiet_turns))
    assert breadths_below_the_first_ply(2) == {Breadth.NARROW}
    assert breadths_below_the_first_ply(5) == set(Breadth)


@pytest.mark.parametrize("name", notation.GAMES)
def test_the_seed_alone_varies_the_turn(name):
    start = notation.position(name)
    turns = [choose(start, 2, seed) for seed in range(8)]
    assert turns == [choose(start, 2, seed) for seed in range(8)]
    assert len(set(turns)) > 1


@pytest.mark.parametrize("readings", [1, 5, 400])
def test_stops_with_a_legal_turn_when_time_is_up(readings):
    ticks = count()
    turn = search.choose(MELEE, 3, 0, clock=lambda: STOP_SECONDS * (next(ticks) >= readings))
    MELEE.play(turn)
    assert readings < next(ticks) < readings + 100


def test_level_4_thinks_on_after_the_others_would_stop_and_has_its_own_limit():
    ticks = count()
    search.choose(MELEE, 4, 0, clock=lambda: STOP_SECONDS * next(ticks) / 10)
    assert 200 < next(ticks) < 300


@pytest.mark.parametrize("name", notation.GAMES)
def test_an_analysis_gives_distinct_turns_best_first_with_legal_lines(name):
    start = notation.position(name)
    wanted = list(start.legal_turns())[-1]
    found = search.analyse(start, 3, including=[wanted], work=3000)
    assert len({each.turn for each in found}) == len(found) >= 3
    assert wanted in [each.turn for each in found]
    assert [each.score for each in found] == sorted((each.score for each in found), reverse=True)
    for variation in found:
        assert len(variation.line) > 1
        reduce(lambda position, turn: position.play(turn), variation.line, start)


@pytest.mark.parametrize(
    ("position", "sign"),
    [
        (evoq("Ee2 ei5 Se1 Ca1", decks="G"), "=G"),
        (evoq("Ee2 ee9 Ub2 gb4", decks="-", pits="d"), "Dragonize,Ub2xb4"),
        (vocare("Sc1 sh8", "a2,b2"), "+b1"),
        (vocare("sh8", "a3,b3,c3,c2,c1"), "S@a1,a2,b1,b2"),
        (vocare("Sc1 Sd1 kh8"), "=K"),
    ],
    ids=repr,
)
def test_uses_the_whole_game(position, sign):
    assert sign in str(choose(position, 3))


@pytest.mark.parametrize("level", LEVELS[:2])
def test_an_easy_level_opens_in_several_ways_and_with_no_trap(level):
    start, strategy = notation.position("evoq"), STRATEGIES["evoq"]
    openings = {choose(start, level, seed) for seed in range(12)}
    assert len(openings) > 1
    for turn in openings:
        assert not strategy.winning_turn(strategy.skip(strategy.read(start.play(turn).fen())))


@pytest.mark.parametrize("level", LEVELS[:2])
@pytest.mark.parametrize(
    "position",
    [
        vocare("Va1 sl12", size=12),
        vocare("Vh8 Vh1", "-", "a2:9,b2:9,b1:9"),
        evoq("Ee2 ee8 Dd1 Pf1", decks="CCUS"),
    ],
    ids=repr,
)
def test_finishes_a_won_game(position, level):
    end, turns = play_out(position, level, 1, plies=120)
    assert end.result() == "1-0", turns


@pytest.mark.parametrize("position", [evoq("Ee2 ea5", decks="CCUSGPD"), vocare("Ja1 Jb1 Sc1 jh8")], ids=repr)
def test_hunts_down_a_last_piece_that_runs(position):
    end, turns = play_out(position, 2, 2, plies=80)
    assert end.result() == "1-0", turns


@pytest.mark.parametrize(
    ("position", "level", "reason"), [(evoq("Ee2 ee8"), 5, "level"), (evoq("Ee2"), 1, "over")]
)
def test_refuses_what_it_cannot_answer(position, level, reason):
    with pytest.raises(ValueError, match=reason):
        choose(position, level)
