"""Finding the legal turns that a sentence's mentions describe."""

import pytest

import notation
from notation.mentions import Link, Mention, MentionKind, phrases
from tests.notation.positions import evoq, vocare

SIREN_IN_REACH = evoq("Ee2 Ud3 se4 ee8", pits="g")
KNIGHT = vocare("Kc3 sd4 sh8")
CITY = vocare("Sh1 sh8", white_walls="a3,b3,c1,c2,c3")


def mention(text):
    """`d3` is a tile, `U` and `wall` are pieces, `G!` is a sorcery, `2` a number and `forward` a direction.

    Anything else is an action. `with:U` has a link, and `,U` follows a comma.
    """
    link, _, value = text.lstrip(",").rpartition(":")
    kinds = {
        MentionKind.SORCERY: "!" in value,
        MentionKind.NUMBER: value.isdigit(),
        MentionKind.TILE: value[-1].isdigit(),
        MentionKind.PIECE: value.isupper() or value == "wall",
        MentionKind.DIRECTION: value in ("forward", "back", "left", "right"),
        MentionKind.ACTION: True,
    }
    kind = next(kind for kind, fits in kinds.items() if fits)
    return Mention(kind, value.rstrip("!"), Link(link), is_listed=text.startswith(","))


@pytest.mark.parametrize(
    ("position", "said", "turns", "is_certain"),
    [
        (SIREN_IN_REACH, "U attack S", ["Ud3xe4"], True),
        (SIREN_IN_REACH, "attack e4 with:U", ["Ud3xe4"], True),
        (SIREN_IN_REACH, "U attack S G!", ["Boost,Ud3xe4"], True),
        (SIREN_IN_REACH, "attack S", ["Ud3xe4", "Ee2xe4"], False),
        (SIREN_IN_REACH, "S attack U", [], False),
        (SIREN_IN_REACH, "U attack S ,S", [], False),
        (SIREN_IN_REACH, "U attack S at:d3", [], False),
        (SIREN_IN_REACH, "U forward 2", ["Ud3-d5"], False),
        (SIREN_IN_REACH, "evoke C behind:E", ["C@e1"], False),
        (SIREN_IN_REACH, "C to:e3", ["C@e3"], False),
        (SIREN_IN_REACH, "U to:i1", [], False),
        (evoq("Ee2 Ud3 ue4 ee8", pits="g"), "d3 attack e4", ["Boost,Ud3xe4"], False),
        (KNIGHT, "K to:c4 attack S", ["Kc3-c4xd4"], True),
        (KNIGHT, "place wall at:b2 with:c3", ["Kc3+b2"], True),
        (KNIGHT, "c3 to:d4", ["Kc3xd4"], False),
        (KNIGHT, "K to:a1", ["Kc3-b2-a1"], False),
        (KNIGHT, "c3 build b2 2", ["Kc3+b2+b2"], True),
        (KNIGHT, "c3 wall b2", ["Kc3+b2"], True),
        (KNIGHT, "K attack S ,S", [], False),
        (KNIGHT, "K left 2", ["Kc3-b3-a3"], False),
        (KNIGHT, "c3 to:l12", [], False),
        (vocare("Kf6 sa1", size=6), "f6 attack S", [], False),
        (CITY, "summon S at:b1 a1", ["S@a1,b1"], True),
        (CITY, "summon all except:b2", ["S@a1,a2,b1"], True),
        (vocare("Sb1 Sc1 sh8"), "merge b1 c1 at:b1", ["Sc1-b1=K"], True),
    ],
)
def test_the_turns_that_fit(position, said, turns, is_certain):
    found = position.turns_with(list(map(mention, said.split())))
    assert (list(map(str, found.turns)), found.is_certain) == (turns, is_certain)


@pytest.mark.parametrize(
    ("position", "said", "attempt"),
    [
        (KNIGHT, "build wall at:d4 with:K at:c3", "Kc3+d4"),
        (KNIGHT, "K build at:b2 3", "Kc3+b2+b2+b2"),
        (SIREN_IN_REACH, "to:i1 from:d3", "d3 - i1"),
        (SIREN_IN_REACH, "U attack E", "U x e8"),
    ],
)
def test_what_fits_no_turn_is_put_into_notation_in_its_roles(position, said, attempt):
    assert position.turns_with(list(map(mention, said.split()))) == ((), False, attempt)


def test_a_wall_is_no_move_to_the_parser():
    assert str(KNIGHT.parse("c3 build wall b2")) == "Kc3+b2"
    with pytest.raises(notation.UnreadableTurnError):
        KNIGHT.parse("c3 wall b2")


def test_giving_back_an_elf_is_refused():
    with pytest.raises(notation.IllegalTurnError):
        SIREN_IN_REACH.parse("Ud3xe4/E")


def test_a_city_with_billions_of_summonses_is_not_listed():
    walls = ",".join(f"{column}7" for column in "abcdefghijkl")
    (turn,) = vocare("sl12", white_walls=walls, size=12).turns_with([mention("summon"), mention("all")]).turns
    assert str(turn).count(",") == 71


def test_a_list_is_spelt_out():
    assert list(phrases("take[s], (give|send) [it] back\n")) == [
        *("takes", "take", "give it back", "give back", "send it back", "send back"),
    ]


@pytest.mark.parametrize("game", notation.GAMES.values(), ids=notation.GAMES)
def test_every_language_names_every_piece_and_sorcery(game):
    def named(language):
        terms = [term for term in game.terms() if term.language == language]
        return {
            term.mention for term in terms if term.mention.kind in (MentionKind.PIECE, MentionKind.SORCERY)
        }

    assert named("en") == named("ja") != set()
