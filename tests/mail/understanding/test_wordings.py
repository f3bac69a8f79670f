"""What the vectors do not pin down: which outcome, with which arguments, and which words are passed on."""

from dataclasses import replace

import pytest

import notation
from pbem.mail.commands.matchmaking import SEEK
from pbem.mail.commands.turns import MOVE
from pbem.mail.commands.verb import Command
from pbem.mail.understanding.meaning import Concern
from tests.mail.understanding.situations import game_at, read, situation_of, to_move

TURN, FRESH = situation_of("turn"), situation_of("fresh")
KNIGHT = situation_of("turn", "vocare", "5s/6/3s2/2K3/6/S5 w - - 10")
THREE_READINGS = replace(situation_of("confirm"), offered=[[Command(MOVE, "C@e3")]] * 3)
OUR_SUBJECT = "Re: EVOQ! game 1: Ada vs Bo"


def told(meaning):
    """As `act A + B`, `ask A | B`, `refuse`, `refuse A` or `nothing`."""
    readings = " | ".join(" + ".join(map(str, reading)) for reading in meaning.readings)
    if meaning.commands:
        return "act " + " + ".join(map(str, meaning.commands))
    return f"refuse {readings}".strip() if meaning.fault else f"ask {readings}" if readings else "nothing"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I'll play Ud1-d3", "act move Ud1-d3"),
        ("Ud1-d3\nHow are the kids?", "ask move Ud1-d3"),
        ("Ud1-d3\n今日は雨ですね。", "ask move Ud1-d3"),
        ("Ud1-d3\nSay hi to Kim for me!", "ask move Ud1-d3"),
        ("Ud1-d3\nsay hi\n\nif Sd8-d6 then Ud3-d4", "act move Ud1-d3 + say hi + if Sd8-d6 then Ud3-d4"),
        ("C@e3\n\nBest,\nAda\nHelp Desk, Building E1", "ask move C@e3"),
        ("Ud1-d3 frobnicate", "ask move Ud1-d3"),
        ("Ud1-d3\n\ufffd", "ask move Ud1-d3"),
        ("Ud1-d3...", "ask move Ud1-d3"),
        ("Ud1-d2-d3", "ask move Ud1-d3"),
        ("C@e3\nUd1-d3", "ask move C@e3 | move Ud1-d3"),
        ("C@e3\nresgin", "ask move C@e3"),
        ("Sd1-d3\ndraw", "refuse move Ud1-d3 + draw"),
        ("I play Ud1-d9", "refuse"),
        ("7. Ud1-d3", "refuse move Ud1-d3"),
        ("Not Ud1-d3", "nothing"),
        ("resign\nGood game!\n\nThanks,\nAda", "act resign"),
        ("resign\nThe weather is foul here.", "ask resign"),
        ("C@e3\nHelen quit. I'd resign too with that commute.", "ask move C@e3"),
        ("Stop\nTeasing", "ask stop"),
        ('"claim"', "ask claim"),
        ("Resign\nis a word that I do not know", "ask resign"),
        ("name ルーシー", "act name ルーシー"),
        pytest.param("say " + "あ" * 3000, "refuse", id="a long say"),
        ("chat on", "act chat on"),
        ("Ud1-d3\nChat soon", "act move Ud1-d3"),
        ("Ud1-d3\nI'm away until 5 January", "ask move Ud1-d3 + vacation 2026-12-20 to 2027-01-05"),
        ("Away 23 Dec - 2 Jan", "ask vacation 2026-12-23 to 2027-01-02"),
        ("vacation two weeks", "ask vacation 14"),
        ("On holiday, back on Friday", "ask vacation 2026-12-20 to 2026-12-25"),
        ("1/5まで旅行です", "ask vacation 2026-12-20 to 2027-01-05"),
        (
            "Ud1-d3\n\nOff to Spain tomorrow for a fortnight!",
            "ask move Ud1-d3 + vacation 2026-12-21 to 2027-01-03",
        ),
        ("Ud1-d3\n\nAda\n\nWe're off to Wales for ten days.", "ask move Ud1-d3 + vacation 10 | move Ud1-d3"),
        (
            "Ud1-d3\n\nFlying to Tokyo tonight, home again on 4 January.",
            "ask move Ud1-d3 + vacation 2026-12-20 to 2027-01-04",
        ),
        (
            "Ud1-d3\n\n明日から二週間スペインに行ってきます！",
            "ask move Ud1-d3 + vacation 2026-12-21 to 2027-01-03",
        ),
        ("I don't want any more of these emails", "ask stop"),
        ("Sorry, I was away for two weeks", "nothing"),
        ("vacaton 3", "ask vacation 3"),
        ("Ud1-d3\nreceipts no", "refuse"),
        ("Whose turn is it?", "act status"),
    ],
)
def test_in_a_game(text, expected):
    assert told(read(text, TURN, OUR_SUBJECT)) == expected


@pytest.mark.parametrize(
    "text", ["c3 c4 and", "Kc3-c4,", "Kc3-c4\n+5e", "Kc3-c4\nthen the rest", "c3 to c4 x", "First c3-c4"]
)
def test_half_a_turn_is_never_played(text):
    assert read(text, KNIGHT).commands == []


@pytest.mark.parametrize(
    "form", ["{command}\n\n{words}", "{words}\n\n{command}", "{command}\n\nAda\n\n{words}"]
)
@pytest.mark.parametrize("command", ["Ud1-d3", "draw", "resign"])
@pytest.mark.parametrize(
    "words",
    [
        "Please hold this until I have checked with my brother tomorrow.",
        "This is only a test of my new mail program.",
        "Keep it in the drawer until my coach has been.",
        "My daughter typed the line above while I was making tea.",
        "Awaiting approval from my team captain.",
        "Second half coming after lunch.",
        "Sent from my phone by accident, ignore",
        "月曜日になったら実行してください。",
        "送信試験",
    ],
)
def test_words_about_the_order_itself_hold_it_up_wherever_they_are(form, command, words):
    assert read(form.format(command=command, words=words), TURN).commands == []


@pytest.mark.parametrize(
    "words",
    [
        "My daughter has a maths test tomorrow.",
        "Please give my regards to your mother.",
        "Tom is off to Spain for a fortnight.",
        "We fly to Lisbon on Tuesday.",
        "If you are ever in Leeds, come for dinner.",
        "I can't believe how fast the year has gone.",
        "Keep smiling!",
        "先週京都に行ってきました。",
    ],
)
def test_small_talk_is_asked_about_until_ask_off(words):
    assert told(read(f"Ud1-d3\n\n{words}", TURN)) == "ask move Ud1-d3"
    assert told(read(f"Ud1-d3\n\n{words}", replace(TURN, asks_about_talk=False))) == "act move Ud1-d3"


@pytest.mark.parametrize(
    ("situation", "text", "reason"),
    [
        (TURN, "ユニコーンをd1からd7へ", "d7 is 5 steps away"),
        (TURN, "d1のユニコーンでf8のユニコーンを取ります", "f8 is 4 steps away"),
        (TURN, "e5にケルベロスを召喚", "does not touch e5"),
        (KNIGHT, "a1のソルジャーでa4に壁を建てる", "a4 is 3 away"),
    ],
)
def test_an_illegal_turn_in_japanese_is_told_which_rule_it_breaks(situation, text, reason):
    fault = str(read(text, situation).fault.message)
    assert (fault.startswith(f"{text} is not legal"), reason in fault) == (True, True)


def test_a_list_of_tiles_is_told_from_a_range():
    city = situation_of("turn", "vocare", "1s4/4s1/6/6/4S1/6 w a3,b3,c1,c2,c3 - 1")
    assert told(read("a1とb2に召喚", city)) == "act move S@a1,b2"
    assert told(read("a1からb2に召喚", city)).startswith("ask")


@pytest.mark.parametrize(
    ("situation", "text", "expected"),
    [
        (THREE_READINGS, "2", "act yes 2"),
        (THREE_READINGS, "The second one, please", "act yes 2"),
        (THREE_READINGS, "２番でお願いします", "act yes 2"),
        (THREE_READINGS, "the last", "act yes 3"),
        (THREE_READINGS, "4", "nothing"),
        (THREE_READINGS, "1 or 2?", "nothing"),
        (THREE_READINGS, "cancel", "act no"),
        (replace(TURN, asked=THREE_READINGS.asked), "No, d1 to d2", "act move Ud1-d2"),
        (situation_of("invite"), "pass", "act decline"),
        (situation_of("invite"), "Sure, next week", "ask accept"),
        (situation_of("offer-draw"), "No thanks. Ud3-d4", "act move Ud3-d4"),
        (situation_of("offer-draw"), "Yes. Ud3-d4", "ask move Ud3-d4 | accept"),
        (situation_of("offer-draw"), "Sure you would", "ask accept"),
        (situation_of("offer-undo"), "Please do not", "act decline"),
        (situation_of("after-own-turn"), "Ud3-d4", "act move Ud3-d4"),
        (situation_of("second-turn"), "Could I take my unicorn move back?", "act undo"),
        (situation_of("invite"), "How could I say no! Set it up.", "act accept"),
        (situation_of("offer-draw"), "accept\n\nSays my cousin from Leeds.", "ask accept"),
        (TURN, "ok", "nothing"),
        (FRESH, "play bot", "ask challenge bot evoq | challenge bot vocare"),
        (FRESH, "play the computer at vocare", "act challenge bot vocare"),
        (
            FRESH,
            "I'd like to play cy@example.org at EVOQ as white",
            "act challenge cy@example.org evoq white",
        ),
        (FRESH, "challenge cy@example.org evoq\nsay Hello", "act challenge cy@example.org evoq + say Hello"),
        (FRESH, "challenge cy@example.org evoq purple", "refuse"),
        (FRESH, "Anyone up for a game of Vocare?", "ask seek vocare"),
        (FRESH, "seek evoq white with ルーシー", "act seek evoq with ルーシー white"),
    ],
)
def test_the_situation_narrows_the_words(situation, text, expected):
    assert told(read(text, situation)) == expected


@pytest.mark.parametrize(
    ("subject", "text", "expected"),
    [
        (f"{OUR_SUBJECT} - Ud1-d3", "", "act move Ud1-d3"),
        ("Re: Ud1-d3", "", "ask move Ud1-d3"),
        ("Re: Ud1-d3", "C@e3", "ask move C@e3"),
        ("Ud1-d3", "C@e3", "ask move Ud1-d3 | move C@e3"),
        ("Re: resign", "Thanks", "nothing"),
    ],
)
def test_the_subject_of_a_reply(subject, text, expected):
    assert told(read(text, TURN, subject)) == expected


def test_a_name_in_our_own_subject_is_no_turn():
    game = replace(TURN.game, black=replace(TURN.game.black, name="Ud1-d3"))
    assert told(read("", replace(TURN, game=game), "Re: EVOQ! game 1: Ada vs Ud1-d3")) == "nothing"


def test_a_turn_is_read_against_the_game_that_it_names():
    other = game_at(notation.position("vocare"), id=2)
    situation = replace(TURN, find_game={2: (other, notation.Side.WHITE)}.get)
    assert told(read("game 2: b1 b2", situation)) == "act game 2: move Sb1-b2"
    assert told(read("In game 2 I move b1 to b2", situation)) == "ask game 2: move Sb1-b2"
    assert told(read("This is for game 2.\n\nUd1-d3", situation)) == "ask move Ud1-d3"


def test_a_reverted_turn_is_not_offered():
    situation = to_move(notation.position("evoq"))
    barred = replace(situation, game=replace(situation.game, barred=("Ud1-d3",)))
    assert told(read("I'll move my unicorn over to d3", barred)) == "nothing"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "Hi Bo,\n\nUd1-d3, good luck!\nHow was Rome?\n\nBest,\nAda\nTel 555 123 4567",
            "good luck! How was Rome?",
        ),
        ("Ud1-d3\nＧＧ — ルーシーによろしく伝えて", "ＧＧ — ルーシーによろしく伝えて"),
        ("Nice weather. I may play Ud1-d3 soon.", "Nice weather."),
        ("Ud1-d3 please\nThanks!", ""),
        ("Ud1-d3\n\nAda Lovelace\n12 High Street\nask me about our offers", ""),
    ],
)
def test_the_words_for_the_opponent(text, words):
    assert read(text, TURN).words == words


def test_the_topic_of_a_mail_that_asks_nothing():
    assert read("Not Ud1-d3", TURN).concern is Concern.LEGALITY
    assert read("Yes, but let me think", situation_of("offer-draw")).concern is Concern.THE_QUESTION
    assert read("Lovely weather", TURN).concern is Concern.OTHER


def test_a_command_in_a_mail_too_long_to_read_is_found_and_asked():
    prose = "All work and no sleep.\n" * 5000
    assert told(read(f"{prose}\nUd1-d3\n\n{prose}", TURN)) == "ask move Ud1-d3"
    assert told(read(f"{prose}\nhelp", TURN)) == "act help"


def test_a_seek_keeps_the_seeker_whom_it_accepts():
    terms, name = SEEK.parse("vocare with Bo size 10")
    assert (str(terms), name, SEEK.parse("evoq")[1]) == ("vocare size 10", "Bo", None)
