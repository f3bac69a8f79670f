"""The practice mailbox. Whoever reads it can play as its two players, so it is for this machine only."""

import re
import time
from html import unescape
from io import BytesIO
from urllib.parse import urlsplit
from uuid import UUID

from flask import Blueprint, Response, abort, redirect, request, send_file, url_for
from markupsafe import escape
from werkzeug.wrappers import Response as BaseResponse

from notation.messages import all_of, msg
from pbem.addresses import is_same_mailbox
from pbem.settings import Settings, is_loopback
from pbem.store.mail import inbox, outbox
from pbem.web.context import site
from pbem.web.practice import mail_client, suggestions
from pbem.web.practice.mail_client import PLAYERS, NewMail, ReceivedMail
from pbem.web.templating import render

_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP")
_MAIL_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'"
_MAIL_LINK = re.compile(r' href="(mailto:[^"]*)"')
_PATIENCE_SECONDS = 5

blueprint = Blueprint("practice", __name__, url_prefix="/practice")


def is_safe(settings: Settings) -> bool:
    return is_loopback(settings.host) and settings.relay is None and settings.imap is None


@blueprint.before_request
def _only_from_this_machine() -> None:
    # The Host check stops DNS rebinding, and the Origin check stops a form on another site.
    is_local = is_loopback(request.remote_addr or "") and is_loopback(
        urlsplit(f"//{request.host}").hostname or ""
    )
    if not is_local or any(name in request.headers for name in _PROXY_HEADERS):
        abort(403, msg("The practice mailbox opens only on the machine that runs the demo."))
    own_origin = request.host_url.rstrip("/")
    is_foreign = request.headers.get("Origin", own_origin) != own_origin
    if request.method == "POST":
        is_foreign |= request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
        is_foreign |= not (request.referrer or request.host_url).startswith(request.host_url)
    if is_foreign:
        abort(403, msg("The practice mailbox takes no request from another site."))


@blueprint.after_request
def _uncached(response: Response) -> Response:
    response.headers["Cache-Control"] = "no-store"
    return response


@blueprint.after_app_request
def _mail_links_open_here(response: Response) -> Response:
    """On every page, and in the mails themselves. No mail app could reach the demo."""

    def redirected(found: re.Match[str]) -> str:
        link = unescape(found[1])
        if not is_same_mailbox(mail_client.recipient(link), site().settings.address):
            return found[0]
        reader = (request.view_args or {}).get("player") if request.blueprint == blueprint.name else None
        return f' href="{escape(url_for("practice.write", player=reader, link=link))}"'

    if response.mimetype == "text/html" and not response.is_streamed:
        response.set_data(_MAIL_LINK.sub(redirected, response.get_data(as_text=True)))
    return response


def _find(mailboxes: dict[str, list[ReceivedMail]], player: str, mail_id: str) -> ReceivedMail:
    return next((mail for mail in mailboxes[player] if mail.id == mail_id), None) or abort(
        404, msg("No such mail.")
    )


@blueprint.url_value_preprocessor
def _known_player(_endpoint: str | None, values: dict[str, str] | None) -> None:
    if values and values.get("player", "ada") not in PLAYERS:
        abort(404, msg("The practice players are {names}.", names=all_of(PLAYERS)))


@blueprint.get("/", strict_slashes=False)
@blueprint.get("/<player>")
def mailbox(player: str = "ada") -> str | Response:
    """`mail` is a mail's id, `new`, or `list` for a phone's inbox. Without it the newest mail is shown."""
    mailboxes, chosen = mail_client.mailboxes(site().settings), request.args.get("mail")
    if chosen in (None, "list"):
        shown = next(iter(mailboxes[player]), None)
    else:
        shown = None if chosen == "new" else _find(mailboxes, player, chosen)
    new = NewMail(mail_client.new_id(), "" if shown else suggestions.for_new_mail(player)[0])
    return _page(mailboxes, player, shown, new)


@blueprint.get("/write")
@blueprint.get("/<player>/write")
def write(player: str | None = None) -> str | Response:
    """Opens a `mailto:` link. One that has the key of a player's mail opens as that player."""
    mailboxes, link = mail_client.mailboxes(site().settings), request.args.get("link", "")
    new = NewMail.from_link(link)
    holders = (name for name, mails in mailboxes.items() if any(mail.is_named_in(new) for mail in mails))
    return _page(mailboxes, player or next(holders, "ada"), None, new, link)


@blueprint.get("/of/<address>")
def mailbox_of(address: str) -> BaseResponse:
    player = next((name for name, own in PLAYERS.items() if own == address), "ada")
    return redirect(url_for(".mailbox", player=player), 303)


def _page(
    mailboxes: dict[str, list[ReceivedMail]],
    player: str,
    shown: ReceivedMail | None,
    new: NewMail,
    link: str = "",
) -> str | Response:
    """An open page asks again and again with its `newest`, and gets nothing until that has changed."""
    newest = " ".join(mails[0].id for mails in mailboxes.values() if mails)
    if request.args.get("newest") == newest:
        return Response(status=204)
    with site().database.read() as db:
        suggested = suggestions.for_reply(db, shown) if shown else suggestions.for_new_mail(player)
    return render(
        "practice.html",
        player=player,
        players=PLAYERS,
        mailboxes=mailboxes,
        newest=newest,
        chosen=request.args.get("mail"),
        link=link,
        shown=shown,
        new=new,
        suggestions=[] if link else suggested,
        board_link=shown and suggestions.board_link(shown),
        today=site().clock().astimezone().date(),
    )


@blueprint.get("/<player>/<mail_id>.html")
def mail_html(player: str, mail_id: str) -> Response:
    html = _find(mail_client.mailboxes(site().settings), player, mail_id).html()
    return Response(
        render("practice_mail.html", html=html), headers={"Content-Security-Policy": _MAIL_POLICY}
    )


@blueprint.get("/<player>/<mail_id>/<int:number>")
def attachment(player: str, mail_id: str, number: int) -> Response:
    parts = _find(mail_client.mailboxes(site().settings), player, mail_id).attachments()
    part = parts[number] if number < len(parts) else abort(404, msg("No such attachment."))
    return send_file(
        BytesIO(part.get_content()), part.get_content_type(), True, part.get_filename(str(number))
    )


@blueprint.post("/<player>")
def send(player: str) -> BaseResponse:
    settings, answered = site().settings, request.form.get("mail")
    mail = _find(mail_client.mailboxes(settings), player, answered) if answered else None
    given = request.form.get("id", type=UUID)
    new_id = given if given and given.version == 1 else mail_client.new_id()
    new = NewMail(new_id, request.form.get("text", ""), request.form.get("subject", ""))
    try:
        mail_client.send(settings, player, new, mail)
    except OSError:
        abort(503, msg("The SMTP listener did not take the mail. Go back and try again."))
    _wait_for_answers()
    return redirect(url_for(".mailbox", player=player), 303)


def _wait_for_answers() -> None:
    """So that the next page shows them without JavaScript or a reload."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with site().database.read() as db:
            if inbox.oldest_waiting(db) is None and not outbox.has_waiting(db):
                return
        time.sleep(0.02)
