"""How long the slowest mails take to read: python benchmarks/reading_mail.py [OTHER_CHECKOUT]

Each shape is timed from the raw mail to its meaning. It is set against a quarter of itself, where 4 is linear
and 16 quadratic, and against the same mail in another checkout if one is given.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from pbem.mail.parse import incoming
from pbem.mail.understanding import Situation, understand
from pbem.play.queues.inbox import StoredMail
from tests.mail.understanding.situations import situation_of, situation_with

sys.path.insert(0, str(Path(__file__).parent.parent))

SITUATIONS = [
    situation_with(is_reply=False),
    situation_of("offer-draw"),
    situation_of("turn", "vocare"),
]
SEARCHED = 250_000  # bytes, just within what is searched, so that the cut does not flatter the ratio


def filled(piece: str) -> Callable[[int], str]:
    return lambda size: piece * (size // len(piece.encode()))


# A name, the type, and the body of a size.
SHAPES: list[tuple[str, str, Callable[[int], str]]] = [
    ("one 1 MB line", "plain", lambda size: "a" * size * 4),
    ("one line, all searched", "plain", filled("a ")),
    ("blank lines", "plain", filled("\n")),
    ("flowed lines", "plain; format=flowed", filled("a \n")),
    ("short lines of prose", "plain", lambda size: "".join(f"word {i}\n" for i in range(size // 11))),
    ("lines of 12", "plain", filled("12\n")),
    ("lines of one letter", "plain", filled("x\n")),
    ("lines of a piece", "plain", filled("s\n")),
    ("lines of a tile", "plain", filled("d1\n")),
    ("scraps of turns", "plain", filled("x\n1\n")),
    ("parts of turns", "plain", filled("to d3 attack e4 with\n")),
    (
        "mistyped turns",
        "plain",
        lambda size: "".join(f"unicron{chr(97 + i % 26)} d{i % 9}\n" for i in range(size // 12)),
    ),
    ("long lines of tiles", "plain", filled("d1 " * 660 + "\n")),
    ("long lines of signs", "plain", filled("d1-,x" * 395 + "\n")),
    ("long lines of questions", "plain", filled("ok? " * 495 + "\n")),
    ("long lines of wishes", "plain", filled("draw " * 395 + "\n")),
    ("long lines of dates", "plain", filled("away 5th " * 220 + "\n")),
    ("long lines of scraps", "plain", filled("x s " * 495 + "\n")),
    ("long lines of no", "plain", filled("no " * 660 + "\n")),
    ("long lines of stops", "plain", filled("a! " * 660 + "\n")),
    ("long lines of strangers", "plain", filled("play qwert " * 180 + "\n")),
    ("long lines of sorcery", "plain", filled("q fly! " * 280 + "\n")),
    ("conditional lines", "plain", filled("if d1 then" + " d1" * 20 + "\n")),
    ("Japanese lines", "plain", filled("ユニコーンをｄ３へ移動しませんか。\n")),
    ("long Japanese lines", "plain", filled("はい、" * 660 + "\n")),
    ("combining marks", "plain", lambda size: "a" + "\u0301" * (size // 4) + "\u0316" * (size // 4)),
    ("copied headers", "plain", filled("From: a\n")),
    ("deep HTML", "html", filled("<div>")),
    ("deep HTML quotes", "html", filled("<blockquote>a")),
    ("unclosed HTML tags", "html", filled("<a b='")),
    ("unclosed HTML comments", "html", filled("<!--")),
    ("stray HTML signs", "html", filled("<&</")),
]


_IN_ANOTHER_CHECKOUT = (
    "import json, sys; from benchmarks.reading_mail import seconds; print(seconds(*json.load(sys.stdin)))"
)


def seconds(subtype: str, body: str) -> float:
    """As a new mail from a stranger, or as a reply in a game if that takes longer."""
    raw = f"From: a@example.com\nContent-Type: text/{subtype}\n\n{body}\nC@e3\n".encode()
    stored = StoredMail(0, datetime.now(UTC), "a@example.com", [], raw)

    def read(situation: Situation) -> float:
        started = time.perf_counter()
        for lines in incoming.parse(stored, "play@example.org").own_lines(is_marked=False):
            understand(lines, "", situation)
        return time.perf_counter() - started

    return max(min(read(situation) for _ in range(3)) for situation in SITUATIONS)


def seconds_in(checkout: Path, subtype: str, body: str) -> float:
    """By the `seconds` of that checkout's own copy of this file."""
    command = [sys.executable, "-c", _IN_ANOTHER_CHECKOUT]
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    given = json.dumps([subtype, body])
    return float(subprocess.check_output(command, input=given, text=True, cwd=checkout, env=environment))


if __name__ == "__main__":
    other = Path(sys.argv[1]).resolve() if sys.argv[1:] else None
    ours, theirs = [], []
    print(f"{'Shape':26}{'Full size':>12}{'Against a quarter':>19}{'The other' if other else '':>13}")
    for name, subtype, body in SHAPES:
        quarter = seconds(subtype, body(SEARCHED // 4))
        ours.append(seconds(subtype, body(SEARCHED)))
        theirs += [seconds_in(other, subtype, body(SEARCHED))] if other else []
        beside = f"{theirs[-1] * 1000:10.1f} ms" if other else ""
        print(f"{name:26}{ours[-1] * 1000:9.1f} ms{ours[-1] / quarter:19.1f}{beside}", flush=True)
    if other:
        print(f"The slowest takes {max(ours) / max(theirs):.3f} of the time of the other's slowest.")
