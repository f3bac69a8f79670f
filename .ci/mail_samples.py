"""Measures the mail reader on a folder of real mail: python .ci/mail_samples.py FOLDER

The folder's INDEX.tsv gives each file's kind, the first line that its author typed, and whether
it is a reply, an automatic reply or a bounce. QUOTE_START.tsv says where the quote begins.
"""

import email
import html
import os
import re
import sys
import tempfile
from collections import Counter
from email import policy
from pathlib import Path

import sqlalchemy as sa

from pbem.play.games import games
from pbem.play.queues import outbox
from pbem.play.queues.keys import KEYS
from tests.support.club import Club
from tests.support.mailapp import ADA, SERVER, reply, write

sys.path.insert(0, str(Path(__file__).parent.parent))

MOVE = "Ud1-d3"


def table(path):
    return [line.split("\t") for line in path.read_text(encoding="utf-8").split("\n")[1:] if line]


def as_text_reply(text, typed, lines_before_quote, ours):
    """The sample's own greeting, signature and attribution, around our move and our mail."""
    lines = text.splitlines()
    filled = [index for index, line in enumerate(lines) if line.strip()]
    own = [index for index in filled if not lines[index].lstrip().startswith(">")]
    at = next((index for index in own if typed and lines[index].strip() == typed), None)
    if at is None:  # its author typed nothing
        return as_text_reply(f"typed\n\n{text}", "typed", lines_before_quote and lines_before_quote + 1, ours)
    lines[at] = MOVE
    if quoted := [index for index in filled if index not in own]:
        first = last = quoted[0]
        while last + 1 in quoted:
            last += 1
        return "\n".join([*lines[:first], ours.quoted(), *lines[last + 1 :]])
    if lines_before_quote is None or lines_before_quote >= len(filled):
        return "\n".join([*lines, "", ours.text])
    heading_end = filled[lines_before_quote]
    while heading_end in filled:
        heading_end += 1
    return "\n".join([*lines[:heading_end], "", ours.text])


def as_html_reply(page, typed, ours):
    words = r"(?:\s|&nbsp;)+".join(re.escape(html.escape(word, quote=False)) for word in typed.split())
    page, found = re.subn(rf"(?<=>)\s*{words}|\A\s*{words}", MOVE, page, count=1)
    assert found, typed
    page, found = re.subn(r"<blockquote[^>]*>", lambda tag: tag[0] + ours.html, page, count=1)
    return page if found else page + ours.html


def as_reply(path, kind, typed, lines_before_quote, ours):
    if kind == "eml":
        message = email.message_from_bytes(path.read_bytes(), policy=policy.default)
        part = message.get_body(("plain",))
        text = as_text_reply(part.get_content(), typed, lines_before_quote, ours)
        part.set_content(text, cte="quoted-printable")
        for name in ("From", "In-Reply-To", "References"):
            del message[name]
        message["From"], message["In-Reply-To"] = ADA, ours.message["Message-ID"]
        return message.as_bytes()
    message, sample = reply(ours, "", quote=False), path.read_text(encoding="utf-8", errors="replace")
    if kind == "html":
        message.set_content(as_html_reply(sample, typed, ours), subtype="html", cte="base64")
    else:
        message.set_content(as_text_reply(sample, typed, lines_before_quote, ours), cte="base64")
    return message.as_bytes()


def outcome(club, raw, recipient):
    """What a mail would do. The envelope gives no bounce away, so the mail itself must."""
    with club.trying(raw, recipient) as (db, note):
        if note.startswith(("automatic", "bounce")):
            return "answered" if outbox.has_waiting(db) else "taken for automatic"
        if is_asked := note == "asked what was meant":
            secret = db.scalar(sa.select(KEYS.c.secret).order_by(KEYS.c.id.desc()))
            club.handle_within(db, write(ADA, "yes").as_bytes(), SERVER.replace("@", f"+{secret}@"))
        game = games.get(db, 1)
        if not game.is_running or games.turns_of(db, game) not in ([], [MOVE]):
            return "wrong"
        return "not played" if not game.ply else "played after a yes" if is_asked else "played"


def main(folder, club):
    ours, _ = club.start()
    quote_starts = {name: int(count) for name, count in table(folder / "QUOTE_START.tsv")}
    counts = {category: Counter() for category in ("reply", "bounce", "autoreply")}
    for name, kind, typed, category in table(folder / "INDEX.tsv"):
        path, is_reply = folder / name, category == "reply"
        raw = (
            as_reply(path, kind, typed.strip(), quote_starts.get(name), ours)
            if is_reply
            else path.read_bytes()
        )
        result = outcome(club, raw, str(ours.message["Reply-To"]) if is_reply else SERVER)
        counts[category][result] += 1
        if result != ("played" if is_reply else "taken for automatic"):
            print(f"{name}: {category}, {result}")
    for category, count in counts.items():
        print(f"{category}: {dict(count)} of {count.total()}")
    replies, bounces, automatic = counts.values()
    return (
        replies["played"] >= 0.95 * replies.total() > 0
        and replies["played"] + replies["played after a yes"] == replies.total()
        and bounces["taken for automatic"] >= 0.99 * bounces.total() > 0
        and automatic["taken for automatic"] == automatic.total() > 0
    )


if __name__ == "__main__":
    os.environ.pop("DATABASE_URL", None)
    with tempfile.TemporaryDirectory() as data:
        sys.exit(0 if main(Path(sys.argv[1]), Club(Path(data))) else "The mail reader fell short.")
