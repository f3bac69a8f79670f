"""Whom a refusal blames, as an SMTP reply and as a bounce."""

from contextlib import closing
from email.message import EmailMessage

import aiosmtplib
import pytest

from pbem.mail.blame import Blame, blame_for
from pbem.mail.parse import bounces, incoming
from pbem.mail.send.transports import DeliveryError, RelayTransport
from pbem.play.queues import inbox
from tests.support.mailapp import SERVER
from tests.support.process import Relay

pytestmark = pytest.mark.sqlite_only

REFUSALS = {
    Blame.RECIPIENT: [
        "550 5.1.1 <spam.author@example.com>: User unknown in relay recipient table",
        "550 <author@example.com> is unknown",
        "550 No such user here",
        "550 5.2.1 The email account that you tried to reach is disabled",
        "552 5.2.2 Over quota",
        "552 Mailbox is full",
        "553 5.1.2 Cannot route",
        "550 5.4.4 Host or domain name not found",
        "550 5.5.0 Requested action not taken: mailbox unavailable (S2017062302). [BN3.outlook.com]",
        "550 5.4.1 Recipient address rejected: Access denied. AS(201806281)",
        "550 5.4.1 All recipient addresses rejected : Access denied",
        "550 5.1.0 <bo@example.net> recipient rejected",
        "550 Mailbox is inactive",
    ],
    Blame.SIZE: ["552 5.3.4 No", "552 Message size exceeds fixed limit", "554 Message too large"],
    Blame.THIS_MAIL: [
        "550 No",
        "554 Message rejected: Email address is not verified",
        "550 5.7.26 Unauthenticated email is not accepted due to the domain's DMARC policy",
        "550 5.1.1 IP address blacklisted by recipient",
        "550 5.2.1 The user is receiving mail at a rate that prevents more from being delivered",
        "550 Requested action not taken: mailbox unavailable",
        "554 5.7.1 <bo@example.net>: Recipient address rejected: Access denied",
        "550 5.5.0 Mailbox unavailable: blocked for its reputation",
        "450 4.2.0 Recipient address rejected: Greylisted",
        "554 4.4.7 Message expired",
        "450 Greylisted",
        "450 4.1.1 User unknown",
        "452 4.2.2 Over quota",
    ],
    Blame.RELAY: [
        "550 Daily message quota exceeded",
        "554 5.2.0 SubmissionQuotaExceededException",
        "554 5.2.2 mailbox full; STOREDRV.Submission.Exception:QuotaExceededException",
        "550 5.1.0 <play@example.org>: Sender address rejected: User unknown",
        "554 5.7.1 Relay access denied",
        "550 5.4.1 Recipient address rejected: Relay access denied",
        "530 Say who you are",
        "421 Closing",
    ],
}
CASES = [(words, blame) for blame, refusals in REFUSALS.items() for words in refusals]


class Refusing(Relay):
    """Refuses one step of the next mail."""

    step = answer = None

    async def handle_MAIL(self, server, session, envelope, address, options):
        envelope.mail_from = address
        return self.answer if self.step == "MAIL" else "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self.answer if self.step == "RCPT" else "250 OK"

    async def handle_DATA(self, server, session, envelope):
        return self.answer if self.step == "DATA" else "250 OK"


@pytest.fixture
def refused():
    with closing(Refusing()) as relay:
        transport = RelayTransport(relay.url, "example.org")

        def send(step, answer):
            relay.step, relay.answer = step, answer
            with pytest.raises(DeliveryError) as failure:
                transport.send(SERVER, "ada@example.com", b"\r\nHello\r\n")
            relay.step = None
            transport.send(SERVER, "bo@example.net", b"\r\nThe next mail is none the worse.\r\n")
            return failure.value

        yield send
        transport.rest()


@pytest.mark.parametrize("step", ["RCPT", "DATA"])
def test_only_a_clear_refusal_of_the_recipient_or_the_size_is_final(refused, step):
    errors = [refused(step, words) for words, _ in CASES]
    assert [(error.words, error.blame) for error in errors] == CASES


def test_a_refusal_of_the_sender_is_ours_unless_it_is_for_the_size(refused):
    for words, blame in CASES:
        assert refused("MAIL", words).blame is (Blame.SIZE if blame is Blame.SIZE else Blame.RELAY), words


def test_the_log_gets_the_words_without_addresses_and_keys(refused):
    error = refused("DATA", f"550-Ada <ada@example.com> is away\r\n550 Reference {'a2' * 13}")
    assert str(error) == "the relay answered: 550 Ada <ADDRESS> is away Reference KEY"


def test_the_answer_to_data_is_awaited_for_ten_minutes(relay, monkeypatch):
    read, timeouts = aiosmtplib.protocol.SMTPProtocol.read_response, []

    def timed(protocol, timeout=None):
        timeouts.append(timeout)
        return read(protocol, timeout)

    monkeypatch.setattr(aiosmtplib.protocol.SMTPProtocol, "read_response", timed)
    transport = RelayTransport(relay.url, "example.org")
    transport.send(SERVER, "ada@example.com", b"\r\nHello\r\n")
    assert (timeouts[-1], min(timeouts)) == (600, 300)
    transport.rest()


def read_bounce(club, text, recipient=SERVER):
    report = EmailMessage()
    report["From"], report["Subject"] = "MAILER-DAEMON@example.net", "Undelivered mail"
    report.set_content(text, cte="8bit")
    club.store(report, envelope_sender="", recipient=recipient)
    with club.database.read() as db:
        mail = incoming.parse(inbox.after(db, inbox.highest_id(db) - 1)[0], SERVER)
        return bounces.report_of(mail), bounces.failed_mail(db, mail)


@pytest.mark.parametrize(
    "form",
    [
        "Action: failed\nStatus: 5.0.0\nDiagnostic-Code: smtp;\n {}\n",
        "If you think that this is spam, ask the sender's postmaster.\n\nThe host said: {}\n",
    ],
)
def test_a_bounce_is_judged_by_the_same_rule(club, form):
    for words, blame in CASES:
        report, _ = read_bounce(club, form.format(words))
        assert (report.blame.is_final, words in report.words) == (blame.is_final, True), words


@pytest.mark.parametrize(
    ("text", "is_final"),
    [
        ("Action: failed\nStatus: 5.1.1\n", True),
        ("Action: failed\nStatus: 5.7.26\n", False),
        ("Action: failed\nStatus: 4.4.1\n", False),
        ("There is no such user.\n", True),
        ("It did not work.\n\nMessage-ID: <1@example.org>\n\nAda says: 550 5.1.1 user unknown\n", False),
    ],
)
def test_a_bounce_names_our_mail_and_is_not_judged_by_its_text(club, text, is_final):
    _, bo = club.start()
    _, bounce = read_bounce(club, text, bo.return_path)
    assert (bounce.key.secret, bounce.blame.is_final) == (bo.key, is_final)


@pytest.mark.parametrize(
    "words",
    [
        "553 5.7.1 Invalid From address",
        "550 5.7.1 User is disabled",
        "554 User disabled for outgoing mail",
        "550 User over quota, cannot send",
        "550 Unknown sending domain",
        "554 Transaction failed: Invalid domain name",
    ],
)
def test_a_user_or_address_that_may_be_our_own_is_no_verdict(words):
    assert not blame_for(words).is_final
