import pytest

import notation
from tests.notation.positions import evoq

START = notation.position("evoq")
ELVES = "Ee2 ee8 "


def refusal(position, text):
    with pytest.raises(notation.TurnError) as caught:
        position.parse(text)
    return caught.value


def test_too_weak_an_attack_is_explained_with_the_numbers():
    assert str(refusal(evoq(ELVES + "Ud3 Sd4 ce5"), "Ud3xe5")).startswith(
        "Ud3xe5 is not legal: your power there is 3 (Unicorn 2, Siren on d4 1) and the Cerberus has 3. "
        "You need more."
    )


@pytest.mark.parametrize(
    ("position", "text", "reason", "meant"),
    [
        (START, "Sd1-d3", "the piece on d1 is your Unicorn, not a Siren", "Ud1-d3"),
        (START, "d1xd3", "d3 is empty", "Ud1-d3"),
        (START, "Ce3", "no Cerberus on the board", "C@e3"),
        (START, "d3-d1", "d3 is empty, so you have nothing to move", "Ud1-d3"),
        (START, "Ud1-d4", "speed 2, and d4 is 3 steps away", "Ud1-d3"),
        (START, "C@e4", "which is on e2 and does not touch e4", "C@e3"),
        (START, "G@e3", "fusing Cerberus and Siren", "C@e3"),
        (START, "Boost,Ud1-d3", "takes a captured Griffin from your pits, and they are empty", "Ud1-d3"),
        (START, "Ud1-d3/C", "captures nothing", "Ud1-d3"),
        (START, "unicron d1 to d3", "but 'unicorn' does", "Ud1-d3"),
        (START, "siren at e3", "'at' leaves its meaning open", "S@e3"),
        (START, "unicorn from d3", "'from' leaves its meaning open", None),
        (evoq(ELVES + "Se1 Ue5"), "fuse into e5 from e1", "leaves its meaning open", None),
        (evoq(ELVES + "Se1 Ue5"), "fuse on e5 with e1", "leaves its meaning open", None),
        (evoq(ELVES + "Ue3 se4", pits="g"), "e3xe4 cast boost", "come before", "Boost,Ue3xe4"),
        (START, "d8-d6", "Black's Siren", None),
        (START, "e2-e10", "Column e runs from e1 to e9", None),
        (START, "pass", "only when nothing else is legal", None),
        (START, "boost", "a sorcery alone is no turn", None),
        (evoq(ELVES + "Se1 Ua1"), "e1-a1", "A fusion is written with =P", "Se1-a1=P"),
        (evoq(ELVES + "Se1 Ua1"), "e1xa1=P", "your own Unicorn", "Se1-a1=P"),
        (evoq(ELVES + "Se1 Ua1"), "e1-a1=G", "Siren and Unicorn make a Pegasus", "Se1-a1=P"),
        (evoq(ELVES + "Se1 Sa1"), "e1 fuse a1", "Siren and Siren do not fuse", None),
        (evoq(ELVES + "Da1 se5"), "Da1xe5", "a walk, never a teleport", None),
        (evoq(ELVES + "Uc4 cc5"), "Uc4-c6", "cannot walk through enemies", None),
        (evoq("Ee1 Ue2 ee8"), "Ue2-e5", "a gate on which another piece stands", None),
        (evoq(ELVES + "Cc3", circles="U"), "Cc3-c4", "speed 0 (1 without the enemy's Delay)", None),
        (evoq(ELVES + "Cc3", pits="s"), "Cc3-c5", "speed 1", "Fly,Cc3-c5"),
        (evoq(ELVES + "Ue3 se4", circles="C"), "Ue3xe4", "the Siren has 2 (1 without Guard)", None),
        (evoq(ELVES + "Ue3 se4", pits="ccg"), "Ue3xe4", "four captives", "Ue3xe4/G"),
        (evoq(ELVES + "Ue3 se4", pits="cc"), "Ue3xe4/C", "none goes back", "Ue3xe4"),
        (evoq(ELVES, pits="cc"), "guard guard e2e3", "Guard twice", None),
        (evoq("Ee2 Ud3"), "Ud3-d4", "the game is over", None),
    ],
)
def test_a_refusal_names_the_rule_and_what_was_meant(position, text, reason, meant):
    error = refusal(position, text)
    assert reason in str(error)
    assert meant is None or meant in error.suggestions


def test_unreadable_illegal_and_ambiguous_are_different_errors():
    position = evoq(ELVES + "Ud2 Ud3")
    assert type(refusal(position, "hello")) is notation.UnreadableTurnError
    assert type(refusal(position, "Ui5")) is notation.IllegalTurnError
    ambiguous = refusal(position, "Uc2")
    assert (type(ambiguous), ambiguous.suggestions) == (notation.AmbiguousTurnError, ("Ud2-c2", "Ud3-c2"))


@pytest.mark.parametrize(
    ("position", "text", "turn"),
    [
        (START, "Ｕｄ１－ｄ３", "Ud1-d3"),
        (START, "move the unicorn from d1 to d3", "Ud1-d3"),
        (START, "unicorn on d1 to d3", "Ud1-d3"),
        (START, "d1 -> d3#", "Ud1-d3"),
        (START, "evoke siren on e3", "S@e3"),
        (evoq(ELVES + "Ud2 Ud3"), "Ud5", "Ud3-d5"),
        (evoq(ELVES + "Ue3 se4"), "Uxe4", "Ue3xe4"),
        (evoq(ELVES + "Ue3 se4", pits="sss"), "e3e4", "Ue3xe4/S"),
        (evoq(ELVES + "Ue3 se4", pits="sss"), "fly e3e4", "Fly,Ue3xe4"),
        (evoq(ELVES + "Ue3 se4", pits="ccg"), "cast boost and cast guard, e3 takes e4", "Guard,Boost,Ue3xe4"),
        (evoq(ELVES + "Se1 ce5", pits="ugd"), "e1 fuse e5 return dragon", "Se1xe5=G/D"),
        (evoq(ELVES + "Se1 Ua1"), "Sa1=P", "Se1-a1=P"),
        (evoq(ELVES + "Ue5 se1 Sd4"), "fuse e5 with e1", "Ue5xe1=P"),
    ],
)
def test_typed_form(position, text, turn):
    assert str(position.parse(text)) == turn


def test_a_bare_hex_is_never_a_turn():
    assert "Ee2-e4" in refusal(evoq(ELVES, decks="-"), "e4").suggestions


def test_capturing_the_elf_wins_and_uses_no_pit():
    position = evoq(ELVES + "Ue7", pits="ccg")
    after = position.play(position.parse("Ue7xe8"))
    assert (after.result(), after.fen().split()[3], list(after.legal_turns())) == ("1-0", "ccg", [])


def test_an_attack_ends_the_sorceries_of_both_sides_and_a_fusion_ends_none():
    position = evoq(ELVES + "De3 se4 Se1 ca1", decks="G", circles="Sg")
    assert position.step("De3xe4")[1].fen().split()[2:5] == ["SGg", "s", "-"]
    assert position.step("Se1xa1=G")[1].fen().split()[2:5] == ["S", "c", "Sg"]


def test_a_piece_with_no_speed_still_supports_and_an_elf_still_evokes():
    position = evoq(ELVES + "Se4 Cd5 ce5", circles="UP")
    assert {"Se4xe5", "C@e3"} <= set(map(str, position.legal_turns()))


def test_a_dragonized_elf_keeps_its_own_figures_and_gains_from_fly():
    position = evoq(ELVES + "Cc3", circles="sd")
    assert str(position.parse("Ee2-e5")) == "Ee2-e5"
    assert "speed 2" in str(refusal(position, "Cc3-c6"))


def test_no_pass_while_a_sorcery_would_free_a_turn():
    assert evoq(ELVES, decks="-", circles="UP").forced_pass() is not None
    assert evoq(ELVES, decks="-", pits="s", circles="UP").forced_pass() is None


def test_a_turn_from_another_position_is_refused():
    turn = START.parse("Ud1-d3")
    for position in (START.play(turn), notation.position("vocare")):
        with pytest.raises(notation.IllegalTurnError):
            position.play(turn)


def test_a_repetition_may_be_reverted_while_an_alternative_is_left():
    turn = START.parse("Ud1-d3")
    others = [str(other) for other in START.legal_turns() if other != turn]
    assert not START.may_revert(turn, earlier=["C@e3"])
    assert START.may_revert(turn, earlier=["Ud1-d3"], barred=others[1:])
    assert not START.may_revert(turn, earlier=["Ud1-d3"], barred=others)


def test_the_move_number_plays_no_part_in_repetition():
    position = START
    for text in ["Ud1-d2", "Sd8-d7", "Ud2-d1", "Sd7-d8"]:
        position = position.step(text)[1]
    assert position != START
    assert position.repetition_key() == START.repetition_key()


@pytest.mark.parametrize(
    ("fen", "reason"),
    [
        ("5/6/7/8/EE5e1/8/7/6/5 w - - - 1", "more than one Elf"),
        ("5/6/7/8/9/8/7/6/5 w - - - 1", "no Elf"),
        ("5/6/7/8/1E5e1/8/7/6/5 w - ccus - 1", "4 captives"),
        ("5/6/7/8/1E5e1/8/7/6/5 w - - CUS 1", "3 sorceries"),
        ("5/6/7/8/1E5e1/8/7/6/5 w - - cc 1", "two sorceries of one kind"),
        ("5/6/7/8/1E5e2/8/7/6/5 w - - - 1", "Column e has 9 hexes"),
        ("5/6/7/8/1E5e1/8/7/6/5 w E - - 1", "decks"),
        ("5/6/7/8/1E5e1/8/7/6/5 x - - - 1", "w or b"),
        ("5/6/7/8/1E5e1/8/7/6/5 w - - - 0", "move number"),
        ("", "6 fields"),
    ],
)
def test_refused_position(fen, reason):
    with pytest.raises(notation.PositionError, match=reason):
        notation.position("evoq", fen)


def test_a_turn_in_words():
    position = evoq(ELVES + "Ud3 ce5 Sd4", pits="g")
    assert position.describe(position.parse("Boost,Ud3xe5")) == (
        "White casts Boost, then captures the Cerberus on e5 with the Unicorn from d3. All sorceries end."
    )


def test_listing_shows_a_sorcery_only_where_it_adds_a_turn():
    rows = dict(evoq(ELVES + "Cc3", pits="s").list_turns("c3"))
    assert rows["Cerberus on c3"] == "Cc3-b2 Cc3-b3 Cc3-c2 Cc3-c4 Cc3-d3 Cc3-d4"
    assert "Fly,Cc3-c5" in rows["Only with Fly"]
    assert "Fly,Cc3-c4" not in rows["Only with Fly"]
