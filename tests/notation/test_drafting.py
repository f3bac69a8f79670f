"""Building a turn step by step reaches every legal turn, and nothing else."""

import pytest

import notation
from tests.notation.positions import crowded_evoq, crowded_vocare, evoq, vocare


def reachable(position, barred=()):
    """Every turn that some run of choices gives."""
    turns, waiting, seen = set(), [()], {()}
    while waiting:
        draft = position.draft(waiting.pop(), barred)
        assert draft.turn or draft.choices
        tiles = [choice.tile for choice in draft.choices if choice.tile]
        assert len(tiles) == len(set(tiles))
        turns |= {draft.turn} - {None}
        new = {choice.steps for choice in draft.choices} - seen
        seen |= new
        waiting += new
    return turns


def follow(position, *labels):
    draft = position.draft()
    for label in labels:
        (choice,) = (choice for choice in draft.choices if choice.label.startswith(label))
        draft = position.draft(choice.steps)
    return draft


@pytest.mark.parametrize("seed", range(8))
def test_evoq_reaches_exactly_the_legal_turns(seed):
    position = crowded_evoq(seed)
    assert reachable(position) == set(position.legal_turns())


@pytest.mark.parametrize(
    "position",
    [
        crowded_vocare(2),
        vocare("Kc3 Kd3 Sa1 sd4", "a3,b3,c1,c2,c3", "b4,e4:2", size=6),
        vocare("sf6", "a2,b1,b2,e1,e2,f2", size=6),
        vocare("Sa1 Sa2 Sb1 Sb2 sf6", size=6),
    ],
    ids=repr,
)
def test_vocare_reaches_exactly_the_legal_turns(position):
    assert reachable(position) == set(position.legal_turns())


def test_barred_turns_and_pieces_with_no_other_turn_are_not_offered():
    position = notation.position("evoq")
    barred = {str(turn) for turn in position.legal_turns() if str(turn).startswith("Ud1")} | {"C@e3"}
    assert set(map(str, reachable(position, barred))) == set(map(str, position.legal_turns())) - barred
    assert "d1" not in [choice.tile for choice in position.draft((), barred).choices]


def test_a_sorcery_keeps_the_piece_in_hand_and_widens_its_reach():
    position = evoq("Ee2 Cd3 ee8", pits="s")
    plain, flying = follow(position, "Cerberus"), follow(position, "Cerberus", "Cast Fly")
    assert ["d5" in [choice.tile for choice in draft.choices] for draft in (plain, flying)] == [False, True]
    assert follow(position, "Cerberus", "Cast Fly", "Cast Fly") == plain


def test_a_chain_stops_at_the_win():
    draft = follow(vocare("Vc3 sd4"), "Sovereign", "Attack d4")
    assert (str(draft.turn), draft.choices) == ("Vc3xd4", ())


def test_a_forced_pass_is_the_whole_draft():
    assert str(evoq("Ee2 ee8", decks="-", circles="UP").draft().turn) == "pass"


@pytest.mark.parametrize(
    ("variant", "steps"),
    [("evoq", steps) for steps in ("e8", "Guard", "d1 d9", "d1 d3 fuse", "G", "d1 Fly")]
    + [("vocare", steps) for steps in ("b8", "summon", "b1 b3", "b1 b2 b3", "b1 remove", "b1 build build")],
)
def test_steps_that_no_choice_gave_are_refused(variant, steps):
    with pytest.raises(notation.NotationError, match="is not possible here"):
        notation.position(variant).draft(steps.split())
