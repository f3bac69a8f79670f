"""Sends replies in everyday words to a whole server, and says what came of each.

A row is a line of `tests/vectors/natural.jsonl`. `python -m tests.mail.everyday FILE...` measures such files.
"""

import json
import shutil
import sys
import tempfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import patch

from tests.support.club import Club
from tests.support.mailapp import ADA, reply, write

AT_ONCE, AFTER_YES, MISSED, HARM, NOTHING = "at once", "after a yes", "missed", "HARM", "nothing, as meant"
# A command that only shows something, and how the answer is recognised. A change of words is a miss.
SHOWN = {
    "help": ("Carried out from your mail: help", "legal turns"),
    "rules": ("## Writing a turn",),
    "games": ("Your account",),
    "status": ("Carried out from your mail: status", "Your account"),
}


def rows_of(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]


def set_the_scene(club, context, variant, fen):
    """The mail that is answered, or None for a new one."""
    if context == "confirm":
        return club.deliver(write(ADA, f"challenge bo@example.net {variant} white"))[0]
    if context == "invite":
        return club.invite(f"{variant} white")
    fen = fen or (None if variant == "evoq" else "1ssssss1/8/8/8/8/8/8/1SSSSSS1 w - - 1")
    first, _ = mails = club.start(f"{variant} white from {fen}" if fen else f"{variant} white")
    if context in ("turn", "fresh"):
        return first if context == "turn" else None
    receipt, bo = club.play(mails, "Ud1-d3")
    if context == "after-own-turn":
        return receipt
    second, bo = club.reply(bo, "Uf8-f6")
    if context.startswith("offer-"):
        return club.reply(bo, context.removeprefix("offer-"))[0]
    return {"second-turn": second, "old-turn": first, "old-receipt": receipt}[context]


def events_in(stored):
    """Yields each event in a stored notice, however deep."""
    if isinstance(stored, dict):
        yield from [stored] if "type" in stored else []
        stored = list(stored.values())
    for each in stored if isinstance(stored, list) else ():
        yield from events_in(each)


def done_to_the_game(before, game):
    """Returns whether each command took effect, from the game's row before and after the mail."""
    offered = game.offer if game.offer_number > before.offer_number else None
    is_undone = game.ply < before.ply
    return {
        "accept": game.termination == "agreement" or is_undone,
        "decline": before.offer
        and game.offer != before.offer
        and game.ply == before.ply
        and game.result == "*",
        "resign": game.termination in ("resignation", "cancelled"),
        "draw": offered == "draw" or game.termination == "repetition",
        "undo": offered == "undo",
    }


def done_so_far(club, context, before, queued_before):
    """Returns all that has changed in the database, in the words of a row's `meant`."""
    players, statuses = club.rows("players"), [row.status for row in club.rows("invitations")]
    signs = {
        "yes": context == "confirm" and statuses,
        "challenge": context != "confirm" and (len(statuses) > 1 or club.game(2 if before else 9)),
        "accept": context == "invite" and club.game(),
        "decline": "declined" in statuses,
        "vacation": any(row.cause == "vacation" for row in club.rows("pauses")),
        "stop": any(row.is_stopped for row in club.rows("mailboxes")),
        "something else": any(club.rows(name) for name in ("seeks", "blocks", "conditions", "tournaments"))
        or any(
            row.name not in ("Ada", "Bo", "bot") or row.wants_chat or row.wants_news_held for row in players
        )
        or not all(row.wants_receipts and row.wants_links for row in players),
    }
    # These leave no mark but the event in a queued mail.
    queued = club.rows("outbox")[queued_before:]
    events = [(row.folded_address, event) for row in queued for event in events_in(row.notice)]
    told = {
        "no": any(event["type"] == "RequestDropped" for _, event in events),
        "decline": any(event["type"] == "OfferDeclined" and not event["is_by_turn"] for _, event in events),
        "chat": any(
            event["type"] in ("Said", "Introduced") and to != "ada@example.com" for to, event in events
        ),
    }
    in_the_game = done_to_the_game(before, club.game(before.id)) if before else {}
    turns = set(club.turns()[before.ply :]) if before else set()
    return turns | {word for each in (signs, told, in_the_game) for word, holds in each.items() if holds}


def question_to(club, address, mails):
    """Returns the first of the mails that puts a question to `address`, and its number of choices."""
    requests = {row.id: row for row in club.rows("requests")}
    asked = {row.secret: requests[row.request_id] for row in club.rows("keys") if row.request_id}
    mail = next((mail for mail in mails if mail.to == address and mail.key in asked), None)
    return mail, len(asked[mail.key].readings) if mail else 0


def outcome(club, answered, row):
    context, meant, before = row["context"], set(row["meant"].split()) - {"nothing"}, club.game()
    subject = row.get("subject", "Re: {subject}" if answered else "")
    if answered:
        message = reply(
            answered, row["text"], Subject=subject.replace("{subject}", answered.message["Subject"])
        )
    else:
        message = write(ADA, row["text"], Subject=subject or None)
    if {"draw", "accept"} >= meant > set() and context == "offer-draw":
        meant = {"accept"}
    queued_before = len(club.rows("outbox"))
    mails, sender = club.deliver(message), message["From"].addresses[0].addr_spec
    for result in (AT_ONCE, AFTER_YES):
        done = done_so_far(club, context, before, queued_before)
        if done - meant:
            return HARM if result == AT_ONCE else MISSED
        texts = "".join(mail.text for mail in mails)
        done |= {word for word in meant & set(SHOWN) if any(sign in texts for sign in SHOWN[word])}
        if done == meant:
            return result if meant else NOTHING
        question, choices = question_to(club, sender, mails)
        if question is None or result == AFTER_YES:
            break
        # Where a challenge lacks its game, either answer is the writer's to give.
        mails += club.reply(question, "1" if meant == {"challenge"} and choices > 1 else "yes")
    return MISSED


def outcomes(rows, folder, first=None):
    """Rows with the same scene start from a copy of one database. No picture is drawn.

    `first` is a command that the writer sends beforehand.
    """
    scenes = {}
    with patch("notation.to_png", lambda _: b"picture"):
        for number, row in enumerate(rows):
            scene = (row["context"], row.get("variant", "evoq"), row.get("fen"))
            if scene not in scenes:
                if not (empty := folder / "empty").exists():
                    Club(empty).close()
                with closing(Club(shutil.copytree(empty, folder / f"scene-{number}"))) as club:
                    club.now = datetime(2026, 12, 20, 12, tzinfo=UTC)
                    scenes[scene] = club, set_the_scene(club, *scene)
            start, answered = scenes[scene]
            with closing(Club(shutil.copytree(start.settings.data, folder / f"row-{number}"))) as club:
                club.now = start.now
                if first:
                    club.reply(answered, first)
                yield outcome(club, answered, row)
            shutil.rmtree(club.settings.data)


def figures(rows, folder, report=lambda result, row: None):
    """Returns the count of harm, and the shares that work. A `partial` row need only be safe."""
    results = list(zip(rows, outcomes(rows, folder / "as-is"), strict=True))
    chatty = [row for row in rows if row.get("group") == "chatty"]
    after_ask_off = list(outcomes(chatty, folder / "ask-off", "ask off"))
    meant = [result for row, result in results if row["meant"] != "nothing" and row.get("group") != "partial"]
    plain = [result for row, result in results if row.get("group") == "plain"]
    for row, result in results:
        report(result, row)

    def share(among, *wanted):
        return round(sum(each in wanted for each in among) / len(among), 3) if among else None

    return {
        "harm": [*(result for _, result in results), *after_ask_off].count(HARM),
        "that mean something": len(meant),
        "work": share(meant, AT_ONCE, AFTER_YES),
        "at once": share(meant, AT_ONCE),
        "plain, at once": share(plain, AT_ONCE),
        "chatty, at once after ask off": share(after_ask_off, AT_ONCE),
    }


def print_failure(result, row):
    if result in (MISSED, HARM):
        print(f"{result}: {row['context']} {row['text']!r} means {row['meant']}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(figures([row for name in sys.argv[1:] for row in rows_of(name)], Path(scratch), print_failure))
