"""What a player's mail app does: it shows a mail, and builds a reply."""

from email import message_from_bytes, policy
from email.message import EmailMessage
from email.utils import formatdate, make_msgid

SERVER = "play@example.org"
ADA = "Ada <ada@example.com>"
BO = "Bo <bo@example.net>"
CY = "Cy <cy@example.org>"


class Mail:
    def __init__(self, raw):
        self.raw = raw
        self.message = message_from_bytes(raw, policy=policy.default)
        self.to = str(self.message["To"])
        self.kind = self.message["X-PBEM-Kind"]
        self.fen = self.message["X-PBEM-FEN"]
        self.key = self.message["Reply-To"].partition("+")[2].partition("@")[0]
        self.text = self.message.get_body(("plain",)).get_content().replace("\r\n", "\n")
        self.html = self.message.get_body(("html",)).get_content()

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
    original = mail.message
    usual = {
        "From": {"ada@example.com": ADA, "bo@example.net": BO}.get(mail.to, mail.to),
        "To": str(original["Reply-To"]),
        "Subject": f"Re: {original['Subject']}",
        "In_Reply_To": str(original["Message-ID"]),
        "References": f"{original['References'] or ''} {original['Message-ID']}".strip(),
    }
    body = f"{text}\n\nOn 1 March 2026, pbem <{SERVER}> wrote:\n{mail.quoted()}" if quote else text
    return write(None, body, **usual | headers)
