"""No mail crashes the reader, and no damage makes it play another turn."""

import os
import random
import re

from pbem.mail.send.render import Renderer
from pbem.play.games import games
from pbem.play.queues import outbox
from tests.support.mailapp import Mail, reply

RUNS = int(os.environ.get("FUZZ_RUNS", "200"))
SCRAPS = [
    *(bytes([byte]) for byte in b'\0\x80\xff\r\n\t <>()[]"\\;:,@=*%&-'),
    *b"\r\n\r\n|=?utf-8?b?|=?x?q?=ff?=|=?utf-16?b?2AA=?=|?=|; charset=|; charset*0*=x''%ff|utf-7".split(b"|"),
    *b"; boundary=|; format=flowed|\r\nFrom: |<![|<!--|&#x|&#55296;|<blockquote>|</div>|\n-- \n".split(b"|"),
    *b"\nchallenge |\nmoves |\nblock |\naddress add |\nrules | from | size |\nmove |\n12. ".split(b"|"),
    *(b"\r\nContent-Type: %s\r\n" % kind for kind in (b"text/html", b"message/rfc822", b"multipart/digest")),
    *(b"\r\nContent-Transfer-Encoding: %s\r\n" % name for name in (b"base64", b"x-uuencode")),
    *(char.encode() for char in "\u2028\u0085İ²，"),
]


def damaged(raw, dice):
    data = bytearray(raw)
    for _ in range(dice.randint(1, 6)):
        # Headers and the starts of parts are where parsing is delicate.
        landmarks = [
            match.end()
            for match in re.finditer(rb"Content-|From: |Subject: |-ID: |C@e3|charset|\r\n\r\n", data)
        ]
        at = dice.choice(landmarks or [0]) + dice.choice([0, 0, dice.randint(0, 40)])
        data[at : at + dice.choice([0, 0, 1, 8])] = b"".join(dice.choices(SCRAPS, k=dice.randint(0, 3)))
    return bytes(data)


def test_damaged_replies(club):
    ada, _ = club.start()
    plain = reply(ada, "Hello,\n\nC@e3\n\n> status\n", quote=False)
    mixed = reply(ada, "", quote=False)
    mixed.add_alternative("<div>C@e3</div><blockquote>status</blockquote>", subtype="html")
    mixed.add_attachment(b"photo", "image", "png", filename="é.png")
    dice, notes, renderer = random.Random(1), set(), Renderer(club.settings)
    originals = [plain.as_bytes(), mixed.as_bytes()]
    for _ in range(RUNS):
        raw = damaged(dice.choice(originals), dice)
        with club.trying(raw, str(plain["To"])) as (db, note):
            notes.add(note)
            assert games.get(db, 1).is_running, raw
            assert games.last_turns(db, games.get(db, 1), 1) in ([], ["C@e3"]), raw
            if dice.random() < 0.1 and (queued := outbox.take_next(db, club.now)):
                assert Mail(*renderer.render(queued)).kind
    assert {"carried out", "refused", "no command", "key from another address"} <= notes
