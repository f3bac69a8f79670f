"""Builds raw mail and parses it, with no database."""

from datetime import UTC, datetime

from pbem.mail.parse import incoming, quotes
from pbem.play.queues.inbox import StoredMail

BEGIN, END = quotes.markers("secret")
OURS = f"{BEGIN}\n\nIt is your turn. For example, C@d2 is legal here.\n\nReference: KEY\n{END}\n"
QUOTED = "".join(f"> {line}\n" for line in OURS.splitlines())
OURS_HTML = "".join(f"<p>{line}</p>" for line in OURS.splitlines())
OUTLOOK = (
    f"{'_' * 32}\nFrom: pbem <play@example.org>\nSent: Monday, March 2, 2026 9:15 AM\nSubject: Game 1\n\n"
)


def part(content, kind="text/plain; charset=utf-8", *headers):
    content = content if isinstance(content, bytes) else content.encode()
    return "\r\n".join([f"Content-Type: {kind}", *headers, "", ""]).encode() + content


def html(content):
    return part(content, "text/html; charset=utf-8")


def multipart(subtype, *parts):
    boundary = f"={subtype}{sum(map(len, parts))}"
    pieces = b"".join(f"--{boundary}\r\n".encode() + each + b"\r\n" for each in parts)
    return part(pieces + f"--{boundary}--\r\n".encode(), f'multipart/{subtype}; boundary="{boundary}"')


def parse(body, *headers, sender="ada@example.com"):
    """`body` is a part, or plain text."""
    head = "".join(f"{header}\r\n" for header in (*headers, "From: Ada <ada@example.com>")).encode()
    raw = head + (part(body) if isinstance(body, str) else body)
    return incoming.parse(
        StoredMail(1, datetime(2026, 3, 2, tzinfo=UTC), sender, [], raw), "play@example.org"
    )


def readings(body, is_marked=True):
    return ["\n".join(each) for each in parse(body, "Subject: Re: Game 1").own_lines(is_marked=is_marked)]


PHOTO = part("/9j/4AAQ", 'image/jpeg; name="photo.jpg"', "Content-Transfer-Encoding: base64")
