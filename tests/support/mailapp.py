"""What a player's mail app does: it shows a mail, and builds a reply."""

from email import message_from_bytes, policy
from email.header import decode_header, make_header
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from functools import cached_property

SERVER = "play@example.org"
ADA = "Ada <ada@example.com>"
BO = "Bo <bo@example.net>"
CY = "Cy <cy@example.org>"


class Mail:
    def __init__(self, raw):
        self.raw = raw
        self.headers = message_from_bytes(raw.partition(b"\r\n\r\n")[0])  # the older, quicker parser
        self.to = self.headers["To"]
        self.kind = self.headers["X-PBEM-Kind"]
        self.fen = self.headers["X-PBEM-FEN"]
        self.key = self.headers["Reply-To"].partition("+")[2].partition("@")[0]

    @cached_property
    def text(self):
        return self._part("text/plain", before="text/html")

    @cached_property
    def html(self):
        return self._part("text/html", before="image/png")

    def _part(self, content_type, before):
        """Returns a part's text. Parsing stops at the part that follows, as those are far longer."""
        start = message_from_bytes(self.raw.partition(f"\nContent-Type: {before}".encode())[0])
        part = next(part for part in start.walk() if part.get_content_type() == content_type)
        return part.get_payload(decode=True).decode().replace("\r\n", "\n")

    @cached_property
    def message(self):
        return message_from_bytes(self.raw, policy=policy.default)

    def __repr__(self):
        return f"<{self.kind} to {self.to}: {self.text[:400]!r}>"

    def quoted(self, prefix="> "):
        return "".join(prefix + line for line in self.text.splitlines(keepends=True))

    def record(self):
        (attachment,) = self.message.iter_attachments()
        return attachment.get_content()


def write(sender, text, **headers):
    """A new mail. A header's name has _ for -, and None leaves it out."""
    message = EmailMessage()
    message.set_content(text)
    message.policy = policy.SMTP.clone(max_line_length=998)
    usual = {
        "From": sender,
        "To": SERVER,
        "Date": formatdate(),
        "Message_ID": make_msgid(domain="app.example"),
    }
    for name, value in (usual | headers).items():
        if value is not None:
            message[name.replace("_", "-")] = value
    return message


def reply(mail, text, *, quote=True, **headers):
    original = mail.headers
    usual = {
        "From": {"ada@example.com": ADA, "bo@example.net": BO}.get(mail.to, mail.to),
        "To": str(original["Reply-To"]),
        "Subject": f"Re: {make_header(decode_header(original['Subject']))}",
        "In_Reply_To": str(original["Message-ID"]),
        "References": f"{original['References'] or ''} {original['Message-ID']}".strip(),
    }
    body = f"{text}\n\nOn 1 March 2026, pbem <{SERVER}> wrote:\n{mail.quoted()}" if quote else text
    return write(None, body, **usual | headers)


def bounce(mail, status, words=""):
    """What a mail server sends back, some time after it has taken a mail."""
    report = f"Action: failed\nStatus: {status}\nDiagnostic-Code: smtp; {words}\n"
    return write("MAILER-DAEMON@example.net", report, To=mail.return_path, Subject="Undelivered Mail")
