from itertools import islice

import pytest

import notation
from tests.notation.positions import vocare
from tests.notation.test_evoq import refusal

START = notation.position("vocare")
FIELD = vocare("Kc4 Jf4 Sd1 Se1 sf5 kh8", "a3,b3,c1,c2,c3", "d6,g6:2")
TWO_CITIES = vocare("Sd4 sh8", "a2,b1,b2,g1,g2,h2")


@pytest.mark.parametrize(
    ("size", "row"),
    [(6, "SSSSSS"), (7, "SSSSSS1"), (8, "1SSSSSS1"), (9, "1SSSSSS2"), (11, "2SSSSSS3"), (12, "3SSSSSS3")],
)
def test_set_up(size, row):
    rows = notation.GAMES["vocare"].start(size).fen().split()[0].split("/")
    assert rows == [row.lower(), *[str(size)] * (size - 2), row]


@pytest.mark.parametrize(
    ("position", "text", "reason", "meant"),
    [
        (START, "Kb1-b2", "is your Soldier, not a Knight", "Sb1-b2"),
        (START, "b1-c1", "A merge is written with =", "Sb1-c1=K"),
        (START, "b1-c1=J", "two Soldiers merge into a Knight", "Sb1-c1=K"),
        (START, "merge c1 from b1", "'from' leaves its meaning open", None),
        (FIELD, "f4 build e3 and e4", "'and' leaves its meaning open", None),
        (START, "b1-b3", "b3 is 2 away", None),
        (START, "b1-b2-b3", "a Soldier has 1 action a turn, and this is 2", "Sb1-b2"),
        (START, "a1-a2", "a1 is bare", "Sb1-a2"),
        (START, "g1-i1", "off the 8x8 board", None),
        (START, "l12-l11", "off the 8x8 board", None),
        (START, "S@a1", "you have no wall", None),
        (START, "Sb2", "A turn starts from a unit's tile", "Sb1-b2"),
        (FIELD, "f4-f5", "f5 holds Black's Soldier", "Jf4xf5"),
        (FIELD, "Jf4-e5xd6-e4", "action 3 of 3 (move to e4) fails: it knocked down the wall on d6", None),
        (FIELD, "Jf4xf5xf5", "action 2 of 2 (attack f5) fails", "Jf4xf5-f5"),
        (FIELD, "Kc4+c5", "next to an enemy wall, as on d6", None),
        (FIELD, "Kc4~d4", "d4 is bare", None),
        (FIELD, "S@a1,a1,b2", "names a1 twice", "S@a1,b2"),
        (FIELD, "K@a1", "only Soldiers", "S@a1"),
        (FIELD, "S@a1,e2", "e2 is in no city of yours", "S@a1"),
        (FIELD, "c4 merge d4", "another Knight of yours, and d4 is bare", None),
        (TWO_CITIES, "S@a1,h1", "2 different cities", "S@h1"),
        (TWO_CITIES, "summon all", "2 of your cities have room", "S@a1"),
        (vocare("Sa1 sh8", "a2:9"), "a1+a2", "9 high", None),
        (vocare("Kd4 sd5"), "Kd4xd5-d3", "already won", "Kd4xd5"),
        (vocare("Vd4 Vd5 sh8"), "d4 merge d5", "does not merge", None),
    ],
)
def test_a_refusal_names_the_rule_and_what_was_meant(position, text, reason, meant):
    error = refusal(position, text)
    assert reason in str(error)
    assert meant is None or meant in error.suggestions


@pytest.mark.parametrize(
    ("position", "text", "turn"),
    [
        (vocare("Kk3 sa1", size=12), "K3-k4", "Kk3-k4"),
        (vocare("Jj10 sa1", size=12), "jj10j11+j12", "Jj10-j11+j12"),
        (START, "move b1 to b2", "Sb1-b2"),
        (START, "merge b1 and c1", "Sb1-c1=K"),
        (START, "b1 build wall on b2", "Sb1+b2"),
        (FIELD, "d1 remove from c1", "Sd1~c1"),
        (FIELD, "knight c4 move to d4, then build e3", "Kc4-d4+e3"),
        (FIELD, "f4×f5—f5#", "Jf4xf5-f5"),
        (FIELD, "Kc4-d4-c4", "Kc4-d4-c4"),
        (vocare("Sa1 sh8", "a2,b1,b2,g1,g2,h2"), "summon all", "S@h1"),
        (vocare("sl1", ",".join(f"b{row}" for row in range(1, 13)), size=12), "summon a10 a2", "S@a2,a10"),
    ],
)
def test_typed_form(position, text, turn):
    assert str(position.parse(text)) == turn


def test_killing_the_last_unit_does_not_win_while_a_city_stands():
    position = vocare("Kd4 sd5", black_walls="g7,g8,h7")
    assert position.step("Kd4xd5-d3")[1].result() == "*"


def test_an_enemy_wall_spoils_a_city():
    assert "S@a1" not in map(str, vocare("Sd4 sh8", "a3,b3,c1,c2,c3", "b1").legal_turns())


def test_a_huge_city_is_checked_and_listed_lazily():
    position = vocare("sl12", "k11,k12,l11", size=12)
    turn, after = position.step("summon all")
    assert after.fen().count("S") == 140
    assert position.parse(str(turn)) == turn
    assert len(list(islice(position.legal_turns(), 1000))) == 1000
    assert position.list_turns() == [("Summoning", f"{turn}, or any of those tiles")]


@pytest.mark.parametrize(
    ("fen", "reason"),
    [
        ("S4/5/5/5/4s w - - 1", "6 to 12 rows, not 5"),
        ("S5/6/6/6/6/6s w - - 1", "must be square"),
        ("S5/6/6/6/6/5s w a1 a1 1", "walled twice"),
        ("S5/6/6/6/6/5s w - a6 1", "stands on an enemy wall"),
        ("6/6/6/6/6/6 w - - 1", "both have lost"),
        ("S5/6/6/6/6/5s w g1 - 1", "off the 6x6 board"),
        ("S5/6/6/6/6/5s w a1:10 - 1", "1 to 9 high"),
    ],
)
def test_refused_position(fen, reason):
    with pytest.raises(notation.PositionError, match=reason):
        notation.position("vocare", fen)


@pytest.mark.parametrize(
    ("units", "walls", "enemy_walls", "reason"),
    [
        ("Se4 sh8", "a3,b3,c1,c2", "-", "(a diagonal gap is enough), and h8 holds"),
        ("Se4 sb2 sh8", "a3,b3,c1,c2,c3", "-", "close it off, but a city has no enemy inside, and b2 holds"),
        ("Se4 sh8", "a3,b3,c1,c2,c3", "b2", "no enemy inside, and b2 holds Black's wall"),
        ("Se4 sb2 sh8", "a3,b3,c1,c2", "-", "do not close it off from the enemy, and b2 holds"),
        ("Se4 sa8 sd2", "a3,b3", "-", "do not close it off from the enemy, and d2 holds"),
    ],
)
def test_a_refused_summons_speaks_of_a_gap_only_where_that_is_the_cause(units, walls, enemy_walls, reason):
    with pytest.raises(notation.IllegalTurnError) as refused:
        vocare(units, walls, enemy_walls).parse("S@a1")
    assert reason in str(refused.value)
    assert ("gap" in str(refused.value)) == ("gap" in reason)


def test_a_turn_in_words():
    assert FIELD.describe(FIELD.parse("Jf4xf5-f5xg6")) == (
        "White's Judge on f4 kills the Soldier on f5. Then it moves to f5. "
        "Then it lowers the enemy wall on g6 to 1."
    )


def test_facts_give_wall_heights_and_cities():
    facts = dict(FIELD.facts())
    assert (facts["White's cities"], facts["Black's walls"]) == ("a1, a2, b1, b2", "d6 (1 high); g6 (2 high)")
