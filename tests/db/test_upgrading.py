"""A club that is upgraded in full swing.

Release 0.1.0 made `left_by_0.1.0`: a database with mail of every kind in its outbox, and a list of what that
release went on to send from it, with the keys of two mails that it had sent before.
"""

import gzip
import json
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.club import Club, kinds
from tests.support.mailapp import ADA, CY, SERVER, write

FOLDER = Path(__file__).with_name("left_by_0.1.0")
MAIL = json.loads((FOLDER / "mail.json").read_text())


@pytest.fixture
def upgraded(tmp_path):
    (tmp_path / "pbem.sqlite3").write_bytes(gzip.decompress((FOLDER / "pbem.sqlite3.gz").read_bytes()))
    with closing(Club(tmp_path)) as club:
        club.wait(hours=1)
        club.waiting = club.run()
        yield club


def with_key(key, sender, text):
    return write(sender, text, To=SERVER.replace("@", f"+{key}@"))


def test_waiting_mail_goes_out_as_it_would_have(upgraded):
    assert sorted([mail.to, mail.kind, mail.key, mail.fen] for mail in upgraded.waiting) == MAIL["waiting"]
    texts = "".join(mail.text for mail in upgraded.waiting)
    told = (
        "Good luck",
        "offers a draw",
        "resigned, so",
        "challenge bo evoq",
        "Cerberus",
    )
    assert [words for words in told if words not in texts] == []


def test_waiting_mail_can_be_answered(upgraded):
    def first(name, kind):
        return next(mail for mail in upgraded.waiting if mail.to.startswith(name) and mail.kind == kind)

    assert kinds(upgraded.reply(first("bo@", "turn"), "accept")) == ["finished"] * 2
    assert "invite" in kinds(upgraded.reply(first("dee", "confirm"), "yes"))
    assert sorted(kinds(upgraded.reply(first("eve", "invite"), "accept"))) == ["receipt", "turn"]


def test_a_request_from_before_can_be_confirmed(upgraded):
    assert "invite" in kinds(upgraded.deliver(with_key(MAIL["confirm"], CY, "yes")))


def test_an_old_list_of_games_acts_on_no_game(upgraded):
    before = upgraded.state()
    upgraded.deliver(with_key(MAIL["games"], ADA, "resign"))
    assert upgraded.state() == before


def test_gmail_addresses_are_known_in_any_spelling(upgraded):
    assert "bo.smith" in upgraded.pbem("player", "show", "bosmith@gmail.com").output
    (refused,) = upgraded.deliver(write(ADA, "challenge cy@gmail.com evoq"))
    assert "cannot be invited" in refused.text
