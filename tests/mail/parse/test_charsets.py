"""A wrong charset label may spoil a turn, but never makes another turn of it."""

from contextlib import suppress
from datetime import date
from itertools import product

import pytest

from notation import TurnError
from pbem.mail.understanding import Situation, understand
from tests.mail.parse.mails import parse, part
from tests.support.setup import VERBS

pytestmark = pytest.mark.sqlite_only

CHARSETS = [
    *("utf-8", "utf-16le", "utf-16be", "utf-7", "windows-1250", "windows-1251", "windows-1252", "iso-8859-2"),
    *("iso-8859-15", "macintosh", "koi8-r", "shift_jis", "euc-jp", "iso-2022-jp", "gbk", "big5", "euc-kr"),
]
LABELS = [*CHARSETS, "us-ascii", "windows-874", "unknown-8bit"]
JUDGE = "vocare white from 7k/8/8/5s2/2K2J2/8/8/3SS3 w a3,b3,c1,c2,c3 d6,g6:2 10"
CAPTIVES = "evoq white from 5/6/7/1UU5/1E1s3e1/8/7/6/5 w CCSGPDuspd ccg - 10"


def spellings(turn):
    """With other dashes, with a times sign, and with all, the start or the end in full width."""
    wide = "".join(chr(ord(letter) + 0xFEE0) for letter in turn)
    found = {turn.replace("-", dash).replace("x", times) for dash in "-‐–—−－ー" for times in "x×"}
    return found | {wide} | {each for at in (1, 6) for each in (wide[:at] + turn[at:], turn[:at] + wide[at:])}


# In each game, a part of the longer turns is a legal turn too.
@pytest.mark.parametrize(
    ("terms", "turn"),
    [(CAPTIVES, "Boost,Ud3-d4"), (CAPTIVES, "Ud3xe4/G"), (JUDGE, "Jf4xf5-f5xg6"), (JUDGE, "Sd1-e1=K")],
)
def test_a_turn_is_played_right_or_not_at_all(club, terms, turn):
    club.start(terms)
    game = club.game()
    situation = Situation(lambda: date(2026, 3, 1), VERBS, game, game.position.side)
    sent = set()
    for text, charset in product(spellings(turn), CHARSETS):
        with suppress(UnicodeEncodeError):
            sent.add(f"{text}\r\n".encode(charset))
    mails = (parse(part(data, f"text/plain; charset={label}")) for data, label in product(sent, LABELS))
    readings = {tuple(lines) for mail in mails for lines in mail.own_lines(is_marked=True)}
    played = {}
    for lines in readings:
        for command in understand(lines, "", situation).commands:
            with suppress(TurnError):
                played[lines] = game.position.parse(command.arguments)
    right = game.position.parse(turn)
    assert [lines for lines, read in played.items() if read != right] == []
    assert {(text,) for text in spellings(turn)} <= set(played)
