"""The promises about storing, handling and sending, over real SMTP on loopback."""

import smtplib
import sqlite3
from contextlib import closing, contextmanager

import pytest
from aiosmtpd.smtp import AuthResult

from pbem.mail.courier import Courier
from pbem.mail.exchange import Exchange
from pbem.mail.listener import LARGEST_MAIL
from pbem.mail.transports import MaildirTransport, RelayTransport
from pbem.store import StoreError
from tests.server.club import kinds
from tests.server.mailapp import ADA, BO, SERVER, Mail, reply, write
from tests.server.process import PATIENCE, Relay, SmtpThread

HELP = f"From: {ADA}\r\n\r\nhelp\r\n".encode()


@pytest.fixture
def smtp(club):
    with closing(SmtpThread(club.listener.serve)) as server:
        client = smtplib.SMTP("127.0.0.1", server.port, "test", timeout=PATIENCE)
        yield client
        client.close()


@contextmanager
def locked(club):
    with closing(sqlite3.connect(club.settings.database, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


def test_250_means_stored(club, smtp):
    ada, _ = club.start()
    raw = reply(ada, "C@e3").as_bytes() + b"x" * 50_000 + b"\r\n"
    smtp.sendmail("ada@example.com", [ada.message["Reply-To"]], raw)
    stored = club.rows("inbox")[-1]
    assert (stored.raw, stored.state, stored.game_id) == (raw, "waiting", 1)
    assert kinds(club.run()) == ["receipt", "turn"]


def test_the_null_sender_is_recognised(club, smtp):
    smtp.sendmail("", [SERVER], HELP)
    assert (len(club.rows("inbox")), club.run()) == (1, [])


@pytest.mark.parametrize("recipient", ["bo@example.net", "play@example.com", "player@example.org"])
def test_other_recipients_get_550(smtp, recipient):
    with pytest.raises(smtplib.SMTPRecipientsRefused) as refusal:
        smtp.sendmail("ada@example.com", [recipient], HELP)
    assert refusal.value.recipients[recipient][0] == 550


@pytest.mark.parametrize("line", [b"x" * 900 + b"\r\n", b"x"], ids=["many lines", "one line"])
def test_too_large_a_mail_gets_552(club, smtp, line):
    smtp.helo()
    smtp.mail("ada@example.com")
    smtp.rcpt(SERVER)
    assert smtp.data(HELP + line * (LARGEST_MAIL // len(line) + 1000))[0] == 552
    assert club.rows("inbox") == []


def test_the_101st_recipient_gets_452(smtp):
    smtp.helo()
    smtp.mail("ada@example.com")
    assert [smtp.rcpt(SERVER)[0] for _ in range(101)] == [250] * 100 + [452]


def test_an_endless_line_is_cut_off(smtp):
    smtp.helo()
    smtp.mail("ada@example.com")
    smtp.rcpt(SERVER)
    smtp.docmd("DATA")
    with pytest.raises(OSError):
        smtp.sock.sendall(b"x" * 8 * LARGEST_MAIL)


def test_a_locked_database_gives_451_and_the_retry_works(club, smtp):
    smtp.helo()
    smtp.mail("ada@example.com")
    smtp.rcpt(SERVER)
    with locked(club):
        assert smtp.data(HELP)[0] == 451
    smtp.sendmail("ada@example.com", [SERVER], HELP)
    assert kinds(club.run()) == ["info"]


def test_mail_waits_while_the_database_is_locked(club):
    ada, _ = club.start()
    club.store(reply(ada, "C@e3"))
    with locked(club), pytest.raises(StoreError, match="locked"):
        club.worker.handle_next()
    assert kinds(club.run()) == ["receipt", "turn"]


def test_a_crash_undoes_the_mail_sets_it_aside_and_holds_up_no_other(club, monkeypatch, caplog):
    ada, _ = club.start()
    before, send = club.state(), Exchange.send

    def crash_after_queueing(exchange):
        send(exchange)
        if exchange.events:
            raise RuntimeError(ada.key)

    monkeypatch.setattr(Exchange, "send", crash_after_queueing)
    club.store(reply(ada, "C@e3"))
    assert kinds(club.deliver(write(BO, "help"))) == ["info"]
    assert (club.state(), club.rows("inbox")[-2].state) == (before, "set aside")
    assert "RuntimeError" in caplog.text
    assert ada.key not in caplog.text


def through(club, url):
    club.courier = Courier(club.database, club.settings, RelayTransport(url, "example.org"), club.clock)


def test_a_deferred_mail_keeps_its_place_and_holds_up_no_other_address(club, relay):
    through(club, relay.url)
    relay.refusals["ada@example.com"] = "450 Greylisted"
    for sender, text in ((ADA, "help"), (ADA, "nonsense"), (BO, "help")):
        club.store(write(sender, text))
    club.run()
    assert ([mail.to for mail in relay.take(1)], relay.connections) == (["bo@example.net"], 1)

    relay.refusals.clear()
    club.run()
    assert relay.received.empty()
    club.wait(seconds=2)
    club.run()
    first, second = relay.take(2)
    assert (first.kind, second.kind, first.key) == ("info", "refused", club.rows("keys")[0].secret)


def test_a_relay_that_is_down_is_tried_for_five_days(club):
    with closing(Relay()) as gone:
        through(club, gone.url)
    club.deliver(write(ADA, "help"))
    club.wait(days=4, hours=22)
    club.run()
    assert [(row.state, row.attempts) for row in club.rows("outbox")] == [("waiting", 2)]
    club.wait(hours=3)
    club.run()
    assert club.rows("outbox")[0].state == "failed"


def test_a_permanent_refusal_is_not_retried_and_not_quoted(club, relay, caplog):
    through(club, relay.url)
    relay.refusals["ada@example.com"] = "550 ada@example.com is unknown"
    club.deliver(write(ADA, "help"))
    assert [(row.state, row.note) for row in club.rows("outbox")] == [("failed", "the relay answered 550")]
    assert "ada@" not in caplog.text


@pytest.mark.filterwarnings("ignore:Session.login_data")
@pytest.mark.parametrize(("password", "state"), [("p%40ss", "sent"), ("wrong", "waiting")])
def test_relay_login(club, password, state):
    def check(server, session, envelope, mechanism, login):
        return AuthResult(success=(login.login, login.password) == (b"club", b"p@ss"), handled=False)

    with closing(Relay(authenticator=check, auth_require_tls=False)) as relay:
        through(club, f"smtp://club:{password}@127.0.0.1:{relay.port}")
        club.deliver(write(ADA, "help"))
    assert club.rows("outbox")[0].state == state


def test_without_a_relay_mail_goes_to_a_maildir(club):
    club.courier = Courier(club.database, club.settings, MaildirTransport(club.settings.maildir), club.clock)
    club.deliver(write(ADA, "help"))
    (path,) = (club.settings.maildir / "new").iterdir()
    assert Mail(path.read_bytes()).to == "ada@example.com"
