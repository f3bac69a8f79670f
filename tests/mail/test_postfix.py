"""A real Postfix, in front over LMTP and behind as the relay."""

import smtplib
from types import SimpleNamespace

import pytest

from tests.cli.test_commands import start_game
from tests.support.club import kinds
from tests.support.mailapp import reply
from tests.support.process import PATIENCE, free_port


@pytest.fixture
def front(launch, relay, postfix):
    port = free_port()
    server = launch("pbem", "serve", PBEM_LMTP_PORT="0", PBEM_RELAY=f"smtp://127.0.0.1:{port}")

    def send(message):
        with smtplib.SMTP("127.0.0.1", port, "test", timeout=PATIENCE) as smtp:
            smtp.send_message(message)

    with postfix(port, server.expect(r"LMTP on \S+:(\d+)"), relay.port):
        yield SimpleNamespace(send=send, server=server)


def test_a_game_through_postfix(front, relay):
    ada, _ = start_game(front, relay, "evoq white")
    front.send(reply(ada, "C@e3", Cc="play@example.org"))  # two recipients, so LMTP owes two answers
    mails = relay.take(2)
    assert kinds(mails) == ["receipt", "turn"]
    assert "Postfix" in mails[0].message["Received"]
    front.send(reply(mails[1], "C@e7"))
    assert kinds(relay.take(2)) == ["turn", "receipt"]


def test_the_bounces_that_postfix_writes_pause_an_address(front, relay):
    ada, _ = start_game(front, relay, "evoq white")
    relay.refusals["bo@example.net"] = "550 5.1.1 Unknown user"
    for _ in range(3):
        front.send(reply(ada, "challenge bo vocare"))
    assert kinds(relay.take(3)) == ["info"] * 3
    front.server.expect(r"(?s)(handled: bounce.*){3}")
    front.send(reply(ada, "challenge bo vocare"))
    assert kinds(relay.take(1)) == ["refused"]
