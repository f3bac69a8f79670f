"""Measures the mail reader on a folder of real mail: python .ci/mail_samples.py FOLDER

The folder's INDEX.tsv gives each file's kind, the first line that its author typed, and whether
it is a reply, an automatic reply or a bounce. QUOTE_START.tsv says where the quote begins.

Each reply is sent with a turn. If that is asked about, it is sent with a yes, and then with the next turn.
"""

import email
import html
import os
import re
import shutil
import sys
import tempfile
from collections import Counter
from contextlib import closing
from email import policy
from functools import partial
from pathlib import Path

from pbem.play.queues import outbox
from tests.mail.parse.writers import AFTER_A_YES, AT_ONCE, ONLY_AFTER_A_YES, outcome
from tests.support.club import Club
from tests.support.mailapp import ADA, SERVER, reply
from tests.support.snapshots import Snapshots

sys.path.insert(0, str(Path(__file__).parent.parent))


def table(path):
    return [line.split("\t") for line in path.read_text(encoding="utf-8").split("\n")[1:] if line]


def as_text_reply(text, typed, lines_before_quote, ours, move):
    """The sample's own greeting, signature and attribution, around a move and our mail."""
    lines = text.splitlines()
    filled = [index for index, line in enumerate(lines) if line.strip()]
    own = [index for index in filled if not lines[index].lstrip().startswith(">")]
    at = next((index for index in own if typed and lines[index].strip() == typed), None)
    if at is None:  # its author typed nothing
        return as_text_reply(
            f"typed\n\n{text}", "typed", lines_before_quote and lines_before_quote + 1, ours, move
        )
    lines[at] = move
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


def as_html_reply(page, typed, ours, move):
    words = r"(?:\s|&nbsp;)+".join(re.escape(html.escape(word, quote=False)) for word in typed.split())
    page, found = re.subn(rf"(?<=>)\s*{words}|\A\s*{words}", move, page, count=1)
    assert found, typed
    page, found = re.subn(r"<blockquote[^>]*>", lambda tag: tag[0] + ours.html, page, count=1)
    return page if found else page + ours.html


def as_reply(path, kind, typed, lines_before_quote, ours, move):
    if kind == "eml":
        message = email.message_from_bytes(path.read_bytes(), policy=policy.default)
        part = message.get_body(("plain",))
        text = as_text_reply(part.get_content(), typed, lines_before_quote, ours, move)
        part.set_content(text, cte="quoted-printable")
        for name in ("From", "In-Reply-To", "References", "Message-ID"):
            del message[name]
        message["From"], message["In-Reply-To"] = ADA, ours.message["Message-ID"]
        return message.as_bytes()
    message, sample = reply(ours, "", quote=False), path.read_text(encoding="utf-8", errors="replace")
    if kind == "html":
        message.set_content(as_html_reply(sample, typed, ours, move), subtype="html", cte="base64")
    else:
        message.set_content(as_text_reply(sample, typed, lines_before_quote, ours, move), cte="base64")
    return message.as_bytes()


def outcome_of_automatic(club, raw):
    """What a bounce or an automatic reply would do. The envelope gives none away, so the mail itself must."""
    with club.trying(raw, SERVER) as (db, note):
        is_silent = note.startswith(("automatic", "bounce")) and not outbox.has_waiting(db)
        return "taken for automatic" if is_silent else "not taken for automatic"


def club_maker(data):
    """Returns a quick maker of empty clubs. Each writer needs one, or they would teach each other."""
    Club(data).close()
    snapshots = Snapshots()

    def new_club():
        shutil.copy(data / "pbem.sqlite3", folder := tempfile.mkdtemp(dir=data))
        return Club(Path(folder), snapshots)

    return new_club


def main(folder, new_club):
    quote_starts = {name: int(count) for name, count in table(folder / "QUOTE_START.tsv")}
    counts = {category: Counter() for category in ("reply", "bounce", "autoreply")}
    idle = new_club()
    for name, kind, typed, category in table(folder / "INDEX.tsv"):
        if category == "reply":
            with closing(new_club()) as club:
                result = outcome(
                    club, partial(as_reply, folder / name, kind, typed.strip(), quote_starts.get(name))
                )
        else:
            result = outcome_of_automatic(idle, (folder / name).read_bytes())
        counts[category][result] += 1
        if result not in (AT_ONCE, AFTER_A_YES, "taken for automatic"):
            print(f"{name}: {category}, {result}")
    for category, count in counts.items():
        print(f"{category}: {dict(count)} of {count.total()}")
    replies, bounces, automatic = counts.values()
    learnt = replies[AT_ONCE] + replies[AFTER_A_YES]
    return (
        learnt >= 0.97 * replies.total() > 0
        and learnt + replies[ONLY_AFTER_A_YES] == replies.total()
        and bounces["taken for automatic"] >= 0.99 * bounces.total() > 0
        and automatic["taken for automatic"] == automatic.total() > 0
    )


if __name__ == "__main__":
    os.environ.pop("DATABASE_URL", None)
    with tempfile.TemporaryDirectory() as data:
        is_met = main(Path(sys.argv[1]), club_maker(Path(data)))
        sys.exit(0 if is_met else "The mail reader fell short.")
