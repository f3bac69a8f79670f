"""Tournaments, rematches, study and preferences in everyday words. The rows are model-labelled."""

from collections import Counter
from dataclasses import replace

import pytest

from pbem.mail.understanding import Asked
from tests.mail.understanding.club_words import ROWS, SITUATIONS, in_club, outcome
from tests.mail.understanding.situations import read
from tests.mail.understanding.test_wordings import told


def test_no_row_does_harm_and_most_work():
    outcomes = [(outcome(row), row) for row in ROWS]
    assert [row for result, row in outcomes if result == "harm"] == []
    counts = Counter(result for result, _ in outcomes)
    assert counts["missed"] <= 0.05 * (counts["at once"] + counts["after a yes"] + counts["missed"])
    assert counts["asked"] <= 0.4 * counts["left alone"]


@pytest.mark.parametrize(
    ("context", "text", "expected"),
    [
        ("entry", "I'd like to join", "act accept"),
        ("entry", "参加させていただきます", "act accept"),
        ("entry", "I'd like to join the ladder", "ask join 4"),
        ("entry", "I'd love to join but I can't", "ask decline"),
        ("news", "count me in", "act join 3"),
        ("news", "yes please", "ask join 3"),
        ("news", "add me on facebook", "ask join 3"),
        ("announcement", "I'd like to join", "ask join 3 | join 4"),
        ("fresh", "I'd like to enter the EVOQ tournament", "ask join 3"),
        ("fresh", "I want to enter a tennis tournament", "ask join 3 | join 4"),
        (
            "fresh",
            "Please set up a private Vocare ladder",
            "ask tournament new ladder vocare private named Vocare ladder",
        ),
        ("entrant", "leave", "act leave"),
        ("entrant", "leave\nmy knee hurts", "ask leave"),
        ("entrant", "I give up", "ask leave 3"),
        ("match", "棄権します", "ask leave 3"),
        ("match", "この対局は棄権します", "ask resign"),
        ("match", "I resign", "ask resign"),
        ("match", "I resign my game in the tournament", "ask resign"),
        ("turn", "棄権します", "ask resign"),
        ("turn", "I have to drop out", "nothing"),
        ("turn", "Ud1-d3\nI'm going to enter the tournament", "ask move Ud1-d3"),
        ("turn", "Ud1-d3\nReview", "ask move Ud1-d3"),
        ("turn", "Ud1-d3\nEnglish", "ask move Ud1-d3"),
        ("turn", "Ud1-d3\n\nAda\nTimezone CET", "ask move Ud1-d3"),
        ("turn", "Ud1-d3\nDigest on", "act move Ud1-d3 + digest on"),
        ("turn", "Ud1-d3\nTimezone Tokyo", "act move Ud1-d3 + timezone Asia/Tokyo"),
        (
            "turn",
            "Ud1-d3\n\nThe kids were ill all week and I have had to take some unpaid\nleave",
            "ask move Ud1-d3",
        ),
        ("turn", "You have finished the EVOQ! lessons", "nothing"),
        ("turn", "Send me an EVOQ! puzzle", "act puzzle evoq"),
        ("fresh", "EVOQ！の大会に参加したいです", "ask join 3"),
        ("turn", "Can I get these in Japanese instead?", "ask language ja"),
        ("turn", "Please stop bundling my mail", "ask digest off"),
        ("turn", "That last move of yours will take me a day to digest.", "nothing"),
        ("news", "Please invite Bo and cy@example.org", "ask tournament invite 3 Bo cy@example.org"),
        ("news", "Boさんを招待してください", "ask tournament invite 3 Bo"),
        ("news", "Thanks for the invite", "nothing"),
        (
            "news",
            "Tell everyone that we do not start until Monday",
            "ask tournament say 3 we do not start until Monday",
        ),
        ("news", "月曜に始めますと皆さんに伝えてください", "ask tournament say 3 月曜に始めます"),
        ("match", "Tell everyone that I said hello", "nothing"),
        ("announcement", "enter 3", "act join 3"),
        ("news", "cancel 3", "ask tournament cancel 3"),
        ("entrant", "Did Cy drop out?", "nothing"),
        ("entrant", "私はいま何位ですか？", "act standings 3"),
        ("fresh", "A friend told me about the Winter Cup. Could you enter me?", "act join 3"),
        ("fresh", "Please register me for tournament no. 3", "act join 3"),
        ("fresh", "tournament new evoq named Table Cup", "refuse"),
        ("ladder", "I'd like to challenge Bo for his spot", "ask climb 4 Bo"),
        ("finished", "参りました。もう一局お願いします！", "ask rematch"),
        ("puzzle", "ギブアップしようかと思ったけど、もうちょっと粘ります。", "nothing"),
        ("bot", "can i get a hnit", "act hint"),
        ("turn", "timezone UTC+5.5", "refuse"),
        ("turn", "Language French", "refuse"),
        ("turn", "too many emails", "ask digest on"),
        ("turn", "Stop emailing me. One mail a day is enough.", "ask digest on"),
        ("turn", "Stop emailing me. Turn off the digest.", "ask stop + digest off"),
        ("bot", "Help me, I need a hint", "act hint"),
        ("turn", "I want to learn Spanish", "nothing"),
        ("turn", "I'm stuck", "act help"),
        ("turn", "遊び方を教えて", "act help"),
        ("finished", "I'd like to play again", "act rematch"),
        ("finished", "Another game of EVOQ?", "act rematch"),
        ("finished", "Another game of Vocare?", "ask challenge Bo vocare"),
    ],
)
def test_wordings(context, text, expected):
    assert told(read(text, SITUATIONS[context])) == expected


def asked_to(*readings):
    offered = [[SITUATIONS["fresh"].command(each)] for each in readings]
    return in_club([4], asked=Asked.REQUEST, offered=offered)


@pytest.mark.parametrize(
    ("situation", "text", "expected"),
    [
        (asked_to("challenge bo@example.net evoq"), "Yes, to Bo", "act yes"),
        (asked_to("challenge bo@example.net evoq"), "Yes, to Cy", "nothing"),
        (asked_to("challenge bo@example.net evoq"), "はい、Cyさんに", "nothing"),
        (asked_to("challenge bo@example.net evoq"), "Yes, vocare", "nothing"),
        (asked_to("seek evoq", "seek vocare"), "Vocare please", "act yes 2"),
        (asked_to("seek evoq", "seek vocare"), "not Vocare", "nothing"),
        (asked_to("join 3"), "Count me in", "act yes"),
        (asked_to("leave 4"), "Yes, I want to withdraw from the ladder", "act yes"),
    ],
)
def test_a_yes_is_for_what_was_asked(situation, text, expected):
    assert told(read(text, situation)) == expected


def test_a_name_made_of_our_words_captures_no_wish():
    situation = replace(SITUATIONS["entry"], finders=in_club(ladder_name="join").finders)
    assert told(read("I'd like to join", situation)) == "act accept"


def test_a_tournaments_name_in_our_subject_is_not_read():
    assert told(read("I'd like to join", SITUATIONS["entry"], "Re: Invitation: C@e3")) == "act accept"
