"""The listener's promises, over real SMTP and LMTP on loopback."""

import smtplib
import socket
import ssl
from contextlib import closing, nullcontext
from functools import partial

import pytest

from pbem.mail.receive import LARGEST_MAIL, sessions
from tests.support.club import kinds
from tests.support.locking import locked
from tests.support.mailapp import ADA, SERVER, reply
from tests.support.process import PATIENCE, SmtpThread

HELP = f"From: {ADA}\r\n\r\nhelp\r\n".encode()


@pytest.fixture
def smtp(club):
    with closing(SmtpThread(club.listener.serve)) as server:
        client = smtplib.SMTP("127.0.0.1", server.port, "test", timeout=PATIENCE)
        yield client
        client.close()


def test_250_means_stored(club, smtp):
    ada, _ = club.start()
    raw = reply(ada, "C@e3").as_bytes() + b"> " + b"x" * 50_000 + b"\r\n"
    smtp.sendmail("ada@example.com", [ada.message["Reply-To"]], raw)
    stored = club.rows("inbox")[-1]
    assert (stored.raw, stored.state, stored.game_id) == (raw, "waiting", 1)
    assert kinds(club.run()) == ["receipt", "turn"]


def test_the_null_sender_is_recognised(club, smtp):
    smtp.sendmail("", [SERVER], HELP)
    assert (len(club.rows("inbox")), club.run()) == (1, [])


@pytest.mark.parametrize(
    "recipient",
    ["bo@example.net", "postmaster@example.com", "play", "play@example.com", "player@example.org"],
)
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


@pytest.mark.sqlite_only
def test_a_full_disk_gives_451(club, smtp):
    with club.database.write() as db:  # SQLite reports this limit exactly as it does a full disk
        db.exec_driver_sql("PRAGMA max_page_count=1")
    with pytest.raises(smtplib.SMTPDataError) as refusal:
        smtp.sendmail("ada@example.com", [SERVER], HELP + b"x" * 100_000)
    assert (refusal.value.smtp_code, club.rows("inbox")) == (451, [])


def connect(server):
    return smtplib.SMTP("127.0.0.1", server.port, "test", timeout=PATIENCE)


@pytest.mark.parametrize("limit", ["connections", "connections_from_one_host"])
def test_one_connection_too_many_gets_421(club, monkeypatch, limit):
    monkeypatch.setattr(sessions, "is_loopback", lambda host: limit == "connections")
    setattr(club.listener.limits, limit, 2)
    with closing(SmtpThread(club.listener.serve)) as server, connect(server):
        with connect(server) as second:
            with pytest.raises(smtplib.SMTPConnectError) as refusal:
                connect(server)
            second.docmd("QUIT")
            assert second.sock.recv(1) == b""
        with connect(server) as third:
            assert (refusal.value.smtp_code, third.noop()[0]) == (421, 250)


@pytest.mark.parametrize(("limit", "farewell"), [("session_seconds", b"421"), ("idle_seconds", b"220")])
def test_a_session_that_lasts_too_long_is_closed(club, limit, farewell):
    setattr(club.listener.limits, limit, 0.05)
    with closing(SmtpThread(club.listener.serve)) as server:
        client = socket.create_connection(("127.0.0.1", server.port), PATIENCE)
        with client, client.makefile("rb") as answers:
            assert answers.readlines()[-1].startswith(farewell)


def test_too_long_a_command_gets_500(smtp):
    assert smtp.docmd("HELO", "x" * 600)[0] == 500


def test_starttls(launch, certificate, relay):
    server = launch("pbem", "serve", PBEM_TLS_CERT=str(certificate), PBEM_RELAY=relay.url)
    with smtplib.SMTP(
        "127.0.0.1", int(server.expect(r"SMTP on \S+:(\d+)")), "test", timeout=PATIENCE
    ) as client:
        client.starttls(context=ssl.create_default_context())
        client.sendmail("ada@example.com", [SERVER], HELP)
    assert kinds(relay.take(1)) == ["info"]


@pytest.mark.parametrize(("is_locked", "code"), [(False, 250), (True, 451)])
def test_lmtp_answers_once_for_each_recipient(club, is_locked, code):
    with (
        closing(SmtpThread(partial(club.listener.serve, lmtp=True))) as server,
        smtplib.LMTP("127.0.0.1", server.port, "test", timeout=PATIENCE) as client,
    ):
        client.ehlo()
        client.mail("ada@example.com")
        assert [client.rcpt(to)[0] for to in (SERVER, "bo@example.net", "play+x@example.org")] == [
            250,
            550,
            250,
        ]
        with locked(club) if is_locked else nullcontext():
            assert (client.data(HELP)[0], client.getreply()[0]) == (code, code)
        assert client.vrfy("x")[0] == 252
    assert len(club.rows("inbox")) == (not is_locked)


def test_smtputf8_is_offered_and_any_envelope_is_stored(club, smtp):
    smtp.ehlo()
    smtp.send(b"MAIL FROM:<zo\xeb@example.com> SMTPUTF8\r\n")
    codes = [
        smtp.getreply()[0],
        smtp.rcpt(SERVER)[0],
        smtp.data("From: Zoë <z@example.com>\r\n\r\nhelp".encode())[0],
    ]
    assert (codes, kinds(club.run())) == ([250] * 3, ["info"])


@pytest.mark.parametrize("recipient", ["postmaster", "PostMaster", "POSTMASTER@Example.ORG"])
def test_the_postmaster_is_accepted_and_stored_as_given(club, smtp, recipient):
    smtp.sendmail("ada@example.com", [recipient], HELP)
    assert [row.recipients for row in club.rows("inbox")] == [[recipient]]


def test_a_bare_line_feed_ends_no_mail_and_commands_may_follow_the_dot_at_once(club, smtp):
    opening = f"MAIL FROM:<ada@example.com>\r\nRCPT TO:<{SERVER}>\r\nDATA\r\n".encode()
    smuggling = b"a\n.\r\n" + opening + b"b\n.\n" + opening + b"\r\n" * 500_000
    smtp.helo()
    smtp.send(opening + smuggling + b".\r\n" + opening + b"..c\r\n.\r\n" + opening + b".\r\nNOOP\r\n")
    assert [smtp.getreply()[0] for _ in range(13)] == [250, 250, 354, 250] * 3 + [250]
    assert [row.raw for row in club.rows("inbox")] == [smuggling, b".c\r\n", b""]


def test_a_hang_up_before_the_dot_stores_nothing(club, smtp):
    smtp.helo()
    smtp.mail("ada@example.com")
    smtp.rcpt(SERVER)
    smtp.docmd("DATA")
    smtp.send(HELP + b".")
    smtp.sock.shutdown(socket.SHUT_WR)
    assert (smtp.sock.recv(1), club.rows("inbox")) == (b"", [])


def test_the_largest_mail_is_stored_over_tls_and_one_byte_more_is_not(club, server_tls):
    largest = b"x" * (LARGEST_MAIL - 2) + b"\r\n"
    with closing(SmtpThread(partial(club.listener.serve, tls=server_tls))) as server, connect(server) as smtp:
        smtp.starttls(context=ssl.create_default_context())
        smtp.helo()
        for raw, code in ((b"x" + largest, 552), (largest, 250)):
            smtp.mail("ada@example.com")
            smtp.rcpt(SERVER)
            assert smtp.data(raw)[0] == code
    assert [row.raw for row in club.rows("inbox")] == [largest]
