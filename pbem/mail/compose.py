"""Draws a queued notice as a MIME message."""

from email import policy
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import format_datetime

import jinja2

import notation
from pbem import resources
from pbem.mail import keys, quotes
from pbem.mail.layout import arrange
from pbem.mail.signing import Signer
from pbem.play import archive, notices, tokens
from pbem.play.notices import Notice
from pbem.settings import Settings
from pbem.store.outbox import QueuedMail

# At the usual 78, Python turns a long Message-ID or position into encoded words. The bodies are
# encoded beforehand, within MIME's 76.
_BODIES = policy.default.clone(max_line_length=76)
_WIRE = policy.SMTP.clone(max_line_length=998)


class Composer:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._signer = (
            Signer(settings.dkim_key, settings.dkim_selector, settings.domain) if settings.dkim_key else None
        )
        self._templates = jinja2.Environment(
            loader=jinja2.FileSystemLoader(resources.TEMPLATES / "mail"),
            autoescape=jinja2.select_autoescape(["html"]),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._templates.globals.update(rules_text=resources.rules_text, rules_html=resources.rules_html)

    def compose(self, queued: QueuedMail, site_url: str, exported: str = "") -> bytes:
        """`exported` holds the records that the notice asks for."""
        notice = notices.load(queued.notice)
        unsubscribe_url = f"{site_url}/unsubscribe/{tokens.make(tokens.UNSUBSCRIBE, queued.key)}"
        message = self._body(notice, queued, site_url)
        if exported:
            name = f"game-{notice.exports[0]}.pgn" if len(notice.exports) == 1 else "games.pgn"
            message.add_attachment(exported.encode(), "application", "x-chess-pgn", filename=name)
        message.policy = _WIRE
        for name, value in self._headers(notice, queued, unsubscribe_url).items():
            if value:
                message[name] = value
        return self._signer.sign(message.as_bytes()) if self._signer else message.as_bytes()

    def _body(self, notice: Notice, queued: QueuedMail, site_url: str) -> EmailMessage:
        layout = arrange(notice, site_url, queued.key.secret)
        begin, end = quotes.markers(queued.key.secret)
        picture_id = f"board.{queued.id}@{self._settings.domain}"
        context = {
            "mail": layout,
            "begin": begin,
            "end": end,
            "key": queued.key.secret,
            "picture_id": picture_id,
        }
        text, html = (
            self._templates.get_template(f"notice.{kind}").render(context) for kind in ("txt", "html")
        )

        message = EmailMessage(_BODIES)
        message.set_content(text, cte="quoted-printable")
        message.add_alternative(html, subtype="html", cte="quoted-printable")
        if layout.board:
            *_, html_part = message.iter_parts()
            png = notation.to_png(layout.board.picture)
            html_part.add_related(
                png, "image", "png", cid=f"<{picture_id}>", filename="board.png", disposition="inline"
            )
        if notice.game and not notice.game.is_running:
            record = str(archive.record(notice.game, notice.turns, site_url)).encode()
            message.add_attachment(
                record, "application", "x-chess-pgn", filename=f"game-{notice.game.id}.pgn"
            )
        return message

    def _headers(
        self, notice: Notice, queued: QueuedMail, unsubscribe_url: str
    ) -> dict[str, str | Address | None]:
        own, key, game = self._settings.address, queued.key, notice.game
        thread = [keys.message_id(own, secret) for secret in queued.thread]
        if notice.in_reply_to and "=?" not in notice.in_reply_to:
            thread.append(notice.in_reply_to)
        return {
            "From": Address("pbem", addr_spec=own),
            "To": key.address,
            "Reply-To": keys.plus_address(self._settings, key.secret),
            "Subject": notice.subject,
            "Date": format_datetime(queued.queued_at),
            "Message-ID": keys.message_id(own, key.secret),
            "In-Reply-To": thread[-1] if thread else None,
            "References": " ".join(thread),
            "Auto-Submitted": "auto-replied" if notice.in_reply_to else "auto-generated",
            "X-Auto-Response-Suppress": "OOF, AutoReply, RN, NRN",
            "List-Unsubscribe": f"<{unsubscribe_url}>, <mailto:{own}?subject=stop>",
            "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
            # A bounce quotes this, which ties it to this mail where the envelope cannot.
            "X-PBEM-Bounce": tokens.make(tokens.BOUNCE, key),
            "X-PBEM-Kind": notice.kind.value,
            "X-PBEM-Game": str(game.id) if game else None,
            "X-PBEM-FEN": game.fen if game else None,
        }
