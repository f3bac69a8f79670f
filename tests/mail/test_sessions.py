"""Our short cuts through an SMTP session give what aiosmtpd's own code gives."""

import asyncio
import tracemalloc
from itertools import cycle
from unittest.mock import Mock, patch

import pytest
from aiosmtpd.smtp import SMTP
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pbem.mail.receive import LARGEST_MAIL, sessions
from pbem.mail.receive.sessions import Limits, SmtpSession
from tests.support.budgets import examples

OPENING = b"MAIL FROM:<a@example.com>\r\nRCPT TO:<b@example.org>\r\nDATA\r\n"
END = b"\r\n.\r\n"


class Keeper:
    def __init__(self):
        self.mails = []

    async def handle_DATA(self, _smtp, _session, envelope):
        self.mails.append(envelope.original_content)
        return "250 Stored"


def ours(keeper):
    return SmtpSession(keeper, Limits(), hostname="x")


def converse(make_session, stream, sizes):
    """The codes of the answers and the mails, when a stream arrives in reads of exactly these sizes."""
    keeper, transport = Keeper(), Mock(asyncio.Transport)

    async def run():
        transport.is_closing.return_value = False
        transport.get_extra_info.side_effect = {"socket": Mock()}.get
        session, at = make_session(keeper), 0
        session.connection_made(transport)
        session.data_received(b"HELO x\r\n")
        for size in cycle(sizes):
            if at >= len(stream) or transport.close.called:
                break
            session.data_received(stream[at : at + size])
            at += size
            await asyncio.sleep(0)  # the session's turn
        session.connection_lost(None)

    asyncio.run(run())
    return [call.args[0][:3] for call in transport.write.call_args_list], keeper.mails


PIECES = [b"\r\n", b"\r\n", b".", b".", b"\r", b"\n", b"x", b"\0\xff", b"\n.\n", b"\n.\r\n", b"\r\n.\n", END]
BODIES = st.lists(st.sampled_from([*PIECES, b"NOOP\r\n", b"DATA\r\n"]), max_size=14).map(b"".join)


@settings(max_examples=examples(80))
@given(st.lists(BODIES, min_size=1, max_size=3), st.lists(st.integers(1, 9) | st.just(999), min_size=1))
@example([b".", b"..\r\n.."], [1])
@example([b"x" * 14, b"x" * 15, b"x" * 90, b"x"], [1])
@example([b"x" * 14, b"x" * 15, b"x" * 90, b"x"], [999])
def test_data_is_read_as_aiosmtpd_reads_it(bodies, sizes):
    stream = b"".join(OPENING + body + END for body in bodies) + b"NOOP\r\n" + OPENING + b"cut short\r\n."
    expected = converse(lambda keeper: SMTP(keeper, hostname="x", data_size_limit=16), stream, sizes)
    with patch.object(sessions, "LARGEST_MAIL", 16):
        assert converse(ours, stream, sizes) == expected


@pytest.mark.parametrize("line", [b"\r\n", b"..\r\n", b"x"])
def test_no_shape_of_mail_takes_much_more_memory_than_its_size(line):
    stream = OPENING + line * (LARGEST_MAIL // len(line) - 2) + END
    tracemalloc.start()
    try:
        codes, _ = converse(ours, stream, [256 * 1024])
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (codes[-2:], peak < 3 * LARGEST_MAIL) == ([b"354", b"250"], True)


WORDS = st.lists(st.sampled_from([*"aZ0+=-_.", "ab", "é", '"', " ", "(", "@"]), max_size=3).map("".join)


@settings(max_examples=examples(150))
@given(WORDS, WORDS, st.sampled_from(["", " SIZE=12", " BODY=7BIT SMTPUTF8", "  A", " (a) B", "A"]))
@example("play+a.b", "example.org", " SIZE=1")
def test_an_address_is_read_as_aiosmtpd_reads_it(local, domain, options):
    async def check():
        session, path = ours(Keeper()), f"<a{local}@{domain}b>{options}"
        assert session._getaddr(path) == SMTP._getaddr(session, path)

    asyncio.run(check())
