"""What the words of a turn come to, whatever the gate then makes of the rest of the mail."""

import pytest

import notation
from pbem.mail.understanding.mail_text import read_text
from pbem.mail.understanding.turns import find_turn
from pbem.mail.understanding.typing_box import read_typed_turn
from tests.mail.understanding.situations import read, to_move
from tests.notation.positions import evoq, vocare

START = notation.position("evoq")
BLACK = evoq("Ee2 ee8 uf8 sd8", side="b")
FIGHT = evoq("Ee2 Ud3 Cf3 se4 uf5 ee8", pits="gu")
GATES = evoq("Ee2 Se1 Ce5 ee8", pits="u")
FULL_PITS = evoq("Ee2 Gd4 sc4 ee8", pits="cus")
FIELD = vocare("Sb1 Sc1 Sg2 Ke3 Jb4 vc6 kd6 sf4 sh8", white_walls="f2", black_walls="a6:2")
BLACK_KNIGHT = vocare("Sb1 kd6 sh8", side="b")
CITY = vocare("Sh1 sh8", white_walls="a3,b3,c1,c2,c3")


def finding_of(position, text):
    mail = read_text(text.split("\n"), "", to_move(position))
    return next(iter(find_turn(mail.sentences, mail.lines, mail.game, mail.side, None)), None)


def turns_of(finding):
    return " ".join(each.arguments for each in finding.options)


@pytest.mark.parametrize(
    ("position", "text", "turn"),
    [
        (START, "to d3 with the unicorn", "Ud1-d3"),
        (START, "I bring a cerberus in at d2", "C@d2"),
        (START, "elf up one to e3", "Ee2-e3"),
        (START, "セイレーンを中央へ", "Sf1-e5"),
        (FIGHT, "Cast boost and take e4 with the elf", "Boost,Ee2xe4"),
        (FIGHT, "e4のセイレーンをユニコーンで攻撃", "Ud3xe4"),
        (GATES, "Teleport the siren to e5 and make a griffin", "Se1-e5=G"),
        (FULL_PITS, "Griffin takes the siren, and you can have your unicorn back", "Gd4xc4/U"),
        (FIELD, "g2 wall g3", "Sg2+g3"),
        (FIELD, "judge to c5 and kill the sovereign and the knight", "Jb4-c5xc6xd6"),
        (FIELD, "Judge to b5 then hit the wall twice", "Jb4-b5xa6xa6"),
        (FIELD, "Knight steps onto the wall at f2", "Ke3-f2"),
        (FIELD, "Merge b1 with c1 to make a knight on b1", "Sc1-b1=K"),
        (FIELD, "ナイトでd3とd4に壁を作ります", "Ke3+d3+d4"),
        (FIELD, "ナイトでf4の兵士を倒してからe4に移動", "Ke3xf4-e4"),
        (CITY, "Summon two soldiers, a1 and b1", "S@a1,b1"),
    ],
)
def test_words_that_allow_one_turn(position, text, turn):
    finding = finding_of(position, text)
    assert (turns_of(finding), finding.is_sure, finding.fault) == (turn, True, None)


@pytest.mark.parametrize(
    ("position", "text", "turns"),
    [
        (START, "unicorn two spaces forward", "Ud1-d3"),
        (START, "Put a Cerberus in front of my Elf", "C@e3"),
        (START, "エルフの後ろにケルベロスを召喚", "C@e1"),
        (START, "ユニコーンを前に2マス進めます", "Ud1-d3"),
        (BLACK, "elf up one", "Ee8-e7"),
        (GATES, "Siren onto my Cerberus", "Se1-e5=G"),
        (FIELD, "Knight forward one and left one", "Ke3-e4-d4"),
        (FIELD, "g2 builds a wall in front", "Sg2+g3"),
        (BLACK_KNIGHT, "Knight left two squares", "Kd6-e6-f6"),
        (BLACK_KNIGHT, "ナイトを斜め右前に1マス", "Kd6-c5"),
    ],
)
def test_directions_and_relations_are_read_from_the_writers_side_and_are_never_sure(position, text, turns):
    finding = finding_of(position, text)
    assert (turns_of(finding), finding.is_sure, finding.fault) == (turns, False, None)


@pytest.mark.parametrize(
    ("position", "text", "turns"),
    [
        (
            GATES,
            "Se1-e5=G\nI also want to slow your pieces with my unicorn captive",
            "Delay,Se1-e5=G Se1-e5=G",
        ),
        (FIELD, "Sc1-c2\nSpent all weekend building a garden wall", "Sc1-c2"),
        (FIELD, "Ke3-e4 spent all weekend building a garden wall", "Ke3-e4"),
        (FIELD, "Ke3-e4\nand then kill the soldier", "Ke3-e4xf4 Ke3-e4"),
        (FIGHT, "Ud3-d4\nYour letter gave me a real boost", "Ud3-d4"),
        (START, "Ud1-d3\nSorry, I meant d2", "Ud1-d2 Ud1-d3"),
        (START, "Ud1-d3\nCorrection, it should read C@e3", "C@e3 Ud1-d3"),
        (START, "Ud1-d3 or C@e3", "Ud1-d3 C@e3"),
        (START, "Ud1-d3, C@e3", "Ud1-d3 C@e3"),
        (START, "Ud1-d3?", "Ud1-d3"),
        (START, "Ud1-d3x", "Ud1-d3"),
        (FIELD, "e3 build d3, d4", "Ke3+d3+d4 Ke3+d3-d4"),
    ],
)
def test_a_turn_in_notation_is_always_a_reading(position, text, turns):
    finding = finding_of(position, text)
    assert (turns_of(finding), finding.is_sure, finding.fault) == (turns, False, None)


@pytest.mark.parametrize(
    ("position", "text", "reason"),
    [
        (FIELD, "build a wall on b1 using the soldier on c1", "b1 holds your own Soldier"),
        (FIELD, "Knight builds three walls on d3", "a Knight has 2 actions"),
        (FIELD, "knight attacks the knight on f4", "no turn in this position does all"),
        (FIGHT, "unicorn takes the siren and the unicorn", "no turn in this position does all"),
        (START, "unicorn takes siren", "d8 is 4 steps away"),
        (CITY, "summon three soldiers on a1 and b1", "Did you mean S@a1,b1?"),
    ],
)
def test_words_that_fit_no_turn_are_told_the_rule(position, text, reason):
    assert reason in str(finding_of(position, text).fault.explain())


@pytest.mark.parametrize(
    "text",
    [
        "fuse e1 with e5 to make a cerberus",
        "e1をe5に合体、ケルベロスにします",
        "e1 fuses with the siren on e5",
        "e1 fuses with the griffin on e5",
        "the griffin goes to e5",
        "move the cerberus on e5 to the griffin",
        "fuse e5 with the cerberus on e5",
    ],
)
def test_a_piece_of_a_fusion_that_is_named_in_another_role_is_never_sure(text):
    finding = finding_of(GATES, text)
    assert not (finding and finding.is_sure)


def test_an_action_that_is_said_twice_is_not_done_once():
    finding = finding_of(FIELD, "Knight builds on d3, then the knight builds on d3")
    assert turns_of(finding) == "Ke3+d3+d3"


@pytest.mark.parametrize(
    "after", ["!", "!!", "?!", "!? {Solid.}", " {Next comes C@e3. Or U@e3}", " {\nC@e3\n}"]
)
def test_glyphs_and_a_comment_are_accounted_for_and_not_read(after):
    finding = finding_of(START, f"Ud1-d3{after}")
    typed = "".join(word.typed for word in finding.words)
    assert (turns_of(finding), finding.is_sure) == ("Ud1-d3", True)
    assert typed.replace(" ", "") == "".join(f"Ud1-d3{after}".split())


@pytest.mark.parametrize(
    ("position", "text", "turn"),
    [
        (START, "unicorn from D one to dee three full stop", "Ud1-d3"),
        (START, "Move the elf by one field, to e3", "Ee2-e3"),
        (START, "Take the unicorn to d3", "Ud1-d3"),
        (START, "Put my unicorn on d3", "Ud1-d3"),
        (START, "Siren to the middle, e5", "Sf1-e5"),
        (START, "Siren walks onto the gate at e1 and warps to the centre", "Sf1-e5"),
        (START, "セイレーンをe1経由でe5へ", "Sf1-e5"),
        (START, "e3にゆにこーんをだす", "U@e3"),
        (FIGHT, "Use Boost. Elf takes e4.", "Boost,Ee2xe4"),
        (FIGHT, "Boost on, then have the elf attack e4", "Boost,Ee2xe4"),
        (FIGHT, "First spend the captured griffin for Boost -> elf takes e4", "Boost,Ee2xe4"),
        (FIGHT, "Unicorn attacks and captures that siren", "Ud3xe4"),
        (FIGHT, "e4をユニコーンで取ります", "Ud3xe4"),
        (FULL_PITS, "Griff takes c4. My pits are full, so you can have your unicorn back.", "Gd4xc4/U"),
        (FULL_PITS, "Griffin takes c4. The unicorn goes back to you.", "Gd4xc4/U"),
        (GATES, "Siren goes through the gate and fuses with the cerberus", "Se1-e5=G"),
        (FIELD, "g2 removes the wall from f2", "Sg2~f2"),
        (FIELD, "Knight to d5 through d4", "Ke3-d4-d5"),
        (FIELD, "1) knight attacks f4\n2) moves to e4", "Ke3xf4-e4"),
        (FIELD, "Have the knight add two more levels to the wall on f2", "Ke3+f2+f2"),
        (FIELD, "Knight builds on f2, then builds there again", "Ke3+f2+f2"),
        (FIELD, "ナイトをe4へ移動→e5に壁", "Ke3-e4+e5"),
        (FIELD, "ナイトをe4に移動させ、f4の敵兵を攻撃する", "Ke3-e4xf4"),
        (FIELD, "b1 and c1 become a knight on c1", "Sb1-c1=K"),
        (FIELD, "兵士2体をb1でマージ", "Sc1-b1=K"),
        (CITY, "Summon two soldiers, one on a1 and the other on b1", "S@a1,b1"),
    ],
)
def test_everyday_words_are_played_at_once(position, text, turn):
    assert [each.arguments for each in read(text, to_move(position)).commands] == [turn]


@pytest.mark.parametrize(
    ("position", "text"),
    [
        (START, "They use Ud1-d3"),
        (START, "They summon a Cerberus on e3"),
        (START, "Bo uses Ud1-d3"),
        (START, "you are moving the unicorn to d3"),
        (START, "I summoned a Cerberus on e3"),
        (START, "I have the cerberus on e3"),
        (START, "Ud1-d3はごめんです"),
        (START, "Ud1-d3 {just kidding}"),
        (START, "Ud1-d3 {is this legal?}"),
        (START, "Ud1-d3?! {loses a piece, so I won't}"),
        (START, "Ud1-d3\n{Draft}"),
        (START, "Unicorn to d3 {soon}"),
        (START, "Ud1-d3?! Good luck"),
        (START, "unicorn to d too"),
        (START, "Elf to e3 via a1"),
        (FIGHT, "Elf takes e4 except Boost"),
        (FIGHT, "Elf to e3 for the delay"),
        (FIGHT, "Unicorn will take your siren"),
        (FIELD, "Knight to e4, first attack f4"),
        (FIELD, "Knight to e4, set to attack f4"),
        (FIELD, "Judge to b5 via c4 and c5"),
        (FIELD, "Judge to c5, hit c6 and the wall on d5"),
        (FIELD, "2) knight to e4\n1) attack f4"),
        (FIELD, "1. e3-e4\n2. e4-e5"),
        (FIELD, "ナイトをf3へ移動、f2に壁"),
    ],
)
def test_words_that_may_change_who_plays_what_or_when_are_not_played(position, text):
    assert not read(text, to_move(position)).commands


def test_a_finding_has_only_the_words_that_its_turn_explains():
    finding = finding_of(START, "Perhaps move my unicorn two squares to d3 tomorrow")
    assert " ".join(word.typed for word in finding.words) == "move my unicorn two squares to d3"


@pytest.mark.parametrize("text", ["Not Ud1-d3", "How do I evoke?", "That unicorn is a pretty thing"])
def test_talk_about_the_game_is_no_turn(text):
    assert finding_of(START, text) is None


def test_a_typing_box_reads_words_as_a_mail_does():
    texts = ("Ud1-d3", "move my unicorn to d3", "ユニコーンをd3へ", "unicorn forward two")
    assert {str(read_typed_turn(START, text)) for text in texts} == {"Ud1-d3"}
    refusals = {"attack e4": "more than one turn", "my elf walks to e7": "speed 2", "hello": "means nothing"}
    for text, reason in refusals.items():
        with pytest.raises(notation.NotationError, match=reason):
            read_typed_turn(FIGHT, text)


@pytest.mark.sqlite_only
def test_the_sites_typing_boxes_take_words(club):
    words = {"turn": "I walk my unicorn over to d3"}
    assert club.site.get("/analysis/evoq", query_string=words).location == "/analysis/evoq?turns=Ud1-d3"
    lesson = club.site.get("/learn/evoq/1", query_string={"turn": "I summon a dragon on e3"})
    assert (lesson.status_code, "A Dragon comes from fusing" in lesson.text) == (400, True)
