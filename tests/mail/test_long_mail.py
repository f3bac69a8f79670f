"""A mail that Gmail would cut off comes in several, and none of it is dropped."""

import re
from dataclasses import replace
from datetime import UTC
from email import message_from_bytes
from random import Random

import pytest

from notation.messages import verbatim
from pbem.languages import Reader
from pbem.mail.blame import Blame
from pbem.mail.send import pages
from pbem.mail.send.blocks import Paragraph
from pbem.mail.send.layout import Layout
from pbem.mail.send.transports import DeliveryError
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.games.events import Said
from pbem.play.report import Table
from tests.support.club import kinds
from tests.support.mailapp import ADA, BO, SERVER, write

pytestmark = pytest.mark.sqlite_only
GMAIL_CUTS_AT = 102_000


def fits_gmail(mail):
    (html,) = (part for part in message_from_bytes(mail.raw).walk() if part.get_content_type() == "text/html")
    return len(html.get_payload()) < GMAIL_CUTS_AT


def text_of(mails):
    assert all(map(fits_gmail, mails))
    assert len({mail.headers["Message-ID"] for mail in mails}) == len(mails)
    return "\n".join(mail.text for mail in mails)


def without_mail(club, change):
    """Makes a change through the actions, which is much quicker than by mail, and queues its news."""
    with club.database.write() as db:
        work = UnitOfWork(db, club.settings, club.now, chance=Random(1))
        change(work)
        work.announce()
    club.run()


def test_a_digest_of_110_games_loses_nothing_and_one_reply_moves_in_them_all(club):
    club.start()
    club.command(ADA, "digest on")
    club.command(BO, "digest on")
    game = club.game()
    terms = replace(game.terms, colour="white")
    without_mail(club, lambda work: [work.start_game(game.white, game.black, terms) for _ in range(109)])
    without_mail(club, lambda work: work.lock(110).tell(Said(game.position.side.other, ["The last word"])))
    club.pbem("announce", stdin="We meet on Friday.")
    digest = [mail for mail in club.after(days=1) if mail.to in ADA]
    text = text_of(digest)
    assert re.findall(r"^== EVOQ! game (\d+):", text, re.MULTILINE) == [str(each) for each in range(1, 111)]
    assert (text.count("The last word"), text.count("We meet on Friday.")) == (1, 1)
    assert [mail.html.count("<img") for mail in digest] == [mail.text.count("== EVOQ!") for mail in digest]
    assert f"This is part 2 of {len(digest)}" in digest[1].text

    too_long = "".join(f"game {number}: C@e3\n" for number in range(1, 200))
    assert (kinds(club.reply(digest[0], too_long)), club.turns(1)) == (["refused"], [])
    receipts = club.reply(digest[-1], "".join(f"game {number}: C@e3\n" for number in range(1, 111)))
    assert (len(club.rows("turns")), set(kinds(receipts))) == (110, {"receipt"})
    assert text_of(receipts).count("You played C@e3.") == 110


@pytest.mark.parametrize("command", ["digest on", "stop"])
def test_any_number_of_words_in_one_game_are_all_told(club, command):
    club.start()
    club.command(ADA, command)
    words = [f"{number}番 {'長い話' * 100}" for number in range(120)]
    without_mail(
        club,
        lambda work: work.lock(1).tell(
            *(Said(work.lock(1).game.position.side.other, [each]) for each in words)
        ),
    )
    mails = club.command(ADA, "start") if command == "stop" else club.after(days=1)
    assert re.findall(r'Bo says: "(.*)"', text_of(mails)) == words


@pytest.fixture
def long_rules(club, monkeypatch):
    monkeypatch.setattr(pages, "MOST_BYTES", 30_000)
    club.command(ADA, "language ja")
    return write(ADA, "rules")


def test_the_rules_come_whole_and_a_reply_to_any_part_counts(club, long_rules):
    mails = club.deliver(long_rules)
    assert (len(mails) > 1, text_of(mails).count("\n# ")) == (True, 2)
    (answer,) = club.reply(mails[-1], "language en", quote=False, To=SERVER)
    assert "your mail is in English" in answer.text


def test_after_a_refusal_the_parts_go_on_where_they_stopped(club, long_rules):
    sent_before = len(club.sent)
    club.relay_fault = lambda _: len(club.sent) > sent_before and DeliveryError("451 later", Blame.THIS_MAIL)
    mails = club.deliver(long_rules) + club.after(hours=1)
    assert len(mails) == 1
    club.relay_fault = None
    assert text_of(mails + club.after(hours=1)).count("\n# ") == 2


def test_a_long_table_or_paragraph_is_cut_and_keeps_its_order():
    words = [f"word{number}" for number in range(30_000)]
    blocks = [
        Table(verbatim(""), [(verbatim(""), verbatim(each)) for each in words]),
        Paragraph(verbatim(" ".join(words))),
    ]

    def text(layout):
        cells = (
            [each for _, each in block.rows] if isinstance(block, Table) else [block.words]
            for block in layout.blocks
        )
        return " ".join(each for row in cells for each in row)

    split = pages.split(
        Layout(verbatim(""), verbatim(""), blocks=blocks), lambda page: len(text(page)), Reader("en", UTC)
    )
    assert max(len(text(page)) for page in split) < GMAIL_CUTS_AT
    assert re.findall(r"word\d+", " ".join(map(text, split))) == words * 2
