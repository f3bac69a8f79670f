"""The promises about handling and sending, over real SMTP on loopback."""

import base64
from contextlib import closing

import dkim
import pytest
from aiosmtpd.smtp import AuthResult
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    PublicFormat,
    load_pem_private_key,
)

from pbem.db import StoreError
from pbem.mail.blame import Blame
from pbem.mail.send import transports
from pbem.mail.send.transports import MaildirTransport, RelayTransport
from pbem.mail.send.worker import OutboxWorker
from pbem.play.actions.unit_of_work import UnitOfWork
from tests.support.club import kinds
from tests.support.locking import locked
from tests.support.mailapp import ADA, BO, Mail, reply, write
from tests.support.process import Relay


def test_mail_waits_while_the_database_is_locked(club):
    ada, _ = club.start()
    club.store(reply(ada, "C@e3"))
    with locked(club), pytest.raises(StoreError, match="lock"):
        club.worker.handle_next()
    assert kinds(club.run()) == ["receipt", "turn"]


def test_a_crash_undoes_the_mail_sets_it_aside_and_holds_up_no_other(club, monkeypatch, caplog):
    ada, _ = club.start()
    before, announce = club.state(), UnitOfWork.announce

    def crash_after_queueing(work):
        if announce(work):
            raise RuntimeError(ada.key)
        return False

    monkeypatch.setattr(UnitOfWork, "announce", crash_after_queueing)
    club.store(reply(ada, "C@e3"))
    assert kinds(club.deliver(write(BO, "help"))) == ["info"]
    assert (club.state(), club.rows("inbox")[-2].state) == (before, "set aside")
    assert "RuntimeError" in caplog.text
    assert ada.key not in caplog.text


def through(club, url):
    club.outbox_worker = OutboxWorker(
        club.database, club.settings, RelayTransport(url, "example.org"), club.clock
    )


def test_a_deferred_mail_keeps_its_place_and_holds_up_no_other_address(club, relay):
    through(club, relay.url)
    relay.refusals["ada@example.com"] = "450 Greylisted"
    for sender, text in ((ADA, "help"), (ADA, "challenge bot chess"), (BO, "help")):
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
    assert [(row.state, row.note.splitlines()[-1]) for row in club.rows("outbox")] == [
        ("failed", "550 ada@example.com is unknown")
    ]
    assert "ada@" not in caplog.text


def check_login(server, session, envelope, mechanism, login):
    return AuthResult(success=(login.login, login.password) == (b"club", b"p@ss"), handled=False)


@pytest.mark.parametrize(
    ("scheme", "tls", "password", "is_trusted", "state"),
    [
        ("smtp", "tls_context", "p%40ss", True, "sent"),
        ("smtps", "tls_from_the_start", "p%40ss", True, "sent"),
        ("smtp", "tls_context", "wrong", True, "waiting"),
        ("smtp", "tls_context", "p%40ss", False, "waiting"),
        ("smtp", None, "p%40ss", True, "waiting"),
    ],
)
def test_a_distant_relay_gets_the_password_only_over_trusted_tls(
    club, server_tls, monkeypatch, scheme, tls, password, is_trusted, state
):
    monkeypatch.setattr(transports, "is_loopback", lambda host: False)
    if not is_trusted:
        monkeypatch.delenv("SSL_CERT_FILE")
    with closing(
        Relay(authenticator=check_login, auth_require_tls=False, **{tls: server_tls} if tls else {})
    ) as relay:
        through(club, f"{scheme}://club:{password}@127.0.0.1:{relay.port}")
        club.deliver(write(ADA, "help"))
    assert club.rows("outbox")[0].state == state


@pytest.mark.parametrize(
    ("answer", "state"),
    [
        ("554 5.7.1 Relay access denied", "waiting"),
        ("550 5.1.0 <play@example.org>: Sender address rejected", "waiting"),
        ("550 SMTP AUTH is required", "waiting"),
        ("550 5.4.5 Daily user sending quota exceeded", "waiting"),
        ("550 5.1.1 User unknown in relay recipient table", "failed"),
        ("550 <author@example.com> is unknown", "failed"),
    ],
)
def test_a_fault_in_our_own_set_up_loses_no_mail_and_is_no_bounce(club, relay, answer, state):
    through(club, relay.url)
    relay.refusals["ada@example.com"] = answer
    club.deliver(write(ADA, "help"))
    assert (club.rows("outbox")[0].state, club.rows("keys")[0].has_bounced) == (state, state == "failed")


def test_an_address_that_times_out_is_tried_once_before_the_others(club, monkeypatch):
    tried = []

    def send(sender, recipient, message):
        tried.append(recipient[:2])
        if recipient.startswith("bo"):
            club.wait(seconds=30)
            raise transports.DeliveryError("timeout", Blame.THIS_MAIL)

    monkeypatch.setattr(club, "send", send)
    club.store(write(BO, "help"))
    club.store(write(ADA, "help"))
    club.run()
    assert tried == ["bo", "ad"]


def test_the_dkim_signature_verifies(new_club, dkim_key):
    key = load_pem_private_key(dkim_key.read_bytes(), None)
    public = base64.b64encode(key.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo))
    ada, _ = new_club(PBEM_DKIM_KEY=dkim_key, PBEM_DKIM_SELECTOR="club").start()

    def verifies(raw):
        return dkim.verify(
            raw,
            dnsfunc=lambda name, timeout: {b"club._domainkey.example.org.": b"v=DKIM1; p=" + public}[name],
        )

    assert verifies(ada.raw)
    assert not verifies(ada.raw.replace(b"/unsubscribe/", b"/elsewhere/"))
    assert not verifies(ada.raw.replace(b"You have White", b"You have Black"))


def test_without_a_relay_mail_goes_to_a_maildir(club):
    club.outbox_worker = OutboxWorker(
        club.database, club.settings, MaildirTransport(club.settings.maildir), club.clock
    )
    club.deliver(write(ADA, "help"))
    (path,) = (club.settings.maildir / "new").iterdir()
    assert Mail(path.read_bytes()).to == "ada@example.com"
