"""Finding the command in what mail apps send."""

import textwrap
from email.message import EmailMessage

import pytest

from tests.support.club import kinds
from tests.support.mailapp import ADA, SERVER, reply, write

pytestmark = pytest.mark.sqlite_only

OUTLOOK = (
    f"-----Original Message-----\nFrom: pbem <{SERVER}>\nSent: Sunday, 1 March 2026 12:00\nSubject: game\n\n"
)
JUDGE = "vocare white from 7k/8/8/5s2/2K2J2/8/8/3SS3 w a3,b3,c1,c2,c3 d6,g6:2 10"
CAPTIVES = "evoq white from 5/6/7/1UU5/1E1s3e1/8/7/6/5 w CCSGPDuspd ccg - 10"

LONG_LINE = "That was a close one. For a while there I thought that I would have to"

LAYOUTS = {
    "inline photo": lambda mail: "\ufffcC@e3\ufffc",
    "bottom-posted": lambda mail: f"pbem schrieb am 01.03.2026:\n{mail.quoted()}\nC@e3\n",
    "after a greeting": lambda mail: f"Hi Bo,\n\nNice game so far.\nC@e3\n\nLove\nAda\n\n{mail.quoted()}",
    "no quote marks": lambda mail: f"C@e3\n\n{OUTLOOK}{mail.text}",
    "below an unmarked quote": lambda mail: f"{OUTLOOK}{mail.text}\nC@e3",
    "rewrapped": lambda mail: "C@e3\n\n" + textwrap.fill(mail.text, 12, break_long_words=False),
    "cut quote": lambda mail: f"C@e3\n{mail.text[:300]}\nresign",
    "signature": lambda mail: "C@e3\n-- \nresign\n",
    "quoted command": lambda mail: "> resign\nC@e3\n>> Ud1-d3\n",
    "forwarded below": lambda mail: "C@e3\n\n---------- Forwarded message ---------\n\nresign\n",
    "false closing marker": lambda mail: (
        "C@e3\n" + mail.text.replace("]\n", "]\n[pbem:end:0123456789]\nresign\n", 1)
    ),
    "linked by Outlook": lambda mail: "C@e3<mailto:C@e3>\n",
    "bold in Gmail": lambda mail: "*C@e3*\n",
    "full width": lambda mail: "\u00a0Ｃ＠ｅ３\u200b\n",
    "said twice": lambda mail: f"C@e3\n\n{mail.quoted()}\nevoke cerberus e3",
    "from a phone": lambda mail: "Nice one.\nC@e3\nSent from my iPhone",
}
WITH_OTHER_WORDS = {
    "a sentence that ends in a verb": f"C@e3\n\n{LONG_LINE}\nmove.\n\n{LONG_LINE}\nrules yet.",
    "remarks": "C@e3\n/Al\n\nSay hi to Jim for me.\nI will stop now\nRules apply",
    "announced": "I move:\n\nMove:\nC@e3\nG.",
    "office signature": "C@e3\n~Ada\nChallenge Lead, a@acme.example\nAddress:\nBlock C4\nx2041",
    "chat and sign-offs": ("Yes!\nMove fast and see.\nC@e3\nx\n\nStuart\nJames\nFlat B2, London E1 6AN\nJ"),
}


@pytest.mark.parametrize("layout", WITH_OTHER_WORDS)
def test_other_words_cost_a_question_whose_one_reading_is_the_turn(club, layout):
    (question,) = club.reply(club.start()[0], WITH_OTHER_WORDS[layout], quote=False)
    assert (question.kind, club.turns()) == ("confirm", [])
    assert "Carried out from your mail: move C@e3\n" in club.reply(question, "yes")[0].text


@pytest.mark.parametrize("threaded", [True, False])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout(club, layout, threaded):
    ada, _ = club.start()
    headers = {} if threaded else {"In_Reply_To": None, "References": None}
    assert kinds(club.reply(ada, LAYOUTS[layout](ada), quote=False, **headers)) == ["receipt", "turn"]
    assert club.turns() == ["C@e3"]


def with_body(mail, content_headers, body):
    head = f"From: {ADA}\r\nTo: {SERVER}\r\nIn-Reply-To: {mail.message['Message-ID']}\r\n"
    return f"{head}{content_headers}\r\n\r\n".encode() + body


@pytest.mark.parametrize(
    ("content_type", "body"),
    [
        ("text/plain; charset=windows-1252", "Ud1–d3".encode("cp1252")),
        ("text/plain; charset=utf-8", "Ud1-d3\n\nZoë".encode("cp1252")),
        ("text/plain; charset=windows-874", "Ud1-d3\nสวัสดี".encode("cp874")),
        ("text/plain; charset=iso-2022-jp", "Ｕｄ１−ｄ３".encode("iso-2022-jp")),
        ("text/plain; charset=utf-16", "Ud1-d3".encode("utf-16")),
        ("text/plain; charset=no-such-thing", b"Ud1-d3"),
        ("text/plain; charset=base64", b"Ud1-d3"),
        ("text/plain; charset=iso-2022-jp", "Ｕｄ１−ｄ３\n\n山田".encode("iso-2022-jp") + b"\x1b$B-j\x1b(B"),
        ("text/plain; charset=utf-8", "Ud1-d3\u00a0\n\n".encode() + b"Zo\xeb"),
        ("text/html", b'<div style="white-space: pre-wrap">Ud1-d3\nAda</div>I will not\nhurry'),
        pytest.param(
            "text/html",
            b'<img src="data:image/png;base64,%s">Ud1-d3<footer>Ada' % (b"A" * 300_000),
            id="data",
        ),
        ("text/plain; charset=idna", "Ud1–d3".encode()),
        ("text/plain; charset*=utf-8''utf-8; name*0=a; name*=b", "Ud1–d3".encode()),
        (
            "text/html",
            b"<div class=gmail_quote><blockquote>resign &#%s</blockquote>Ud1-d3</div>" % (b"9" * 5000),
        ),
        ("text/plain\r\nContent-Transfer-Encoding: base64 ", b"VWQxLWQz"),
        ("text/plain; format=flowed; delsp=yes", b"Ud1- \r\nd3\r\n"),
        ("text/plain; format=flowed", b"Thanks for the \r\nhelp\r\nUd1-d3\r\n"),
        (
            "text/html",
            b"<style>p {}</style><p>Ud1<b>&ndash;</b>d3&nbsp;</p><blockquote><p>resign</blockquote>",
        ),
        ("text/html", b"<![x]><div><s>C@e3</s></div>Ud1-d3<div class=gmail_quote><div>a</div>resign</div>"),
    ],
)
def test_encoding(club, content_type, body):
    ada, _ = club.start()
    club.reply(ada, "ask off")  # since some have a name or other words that are not known
    club.deliver(with_body(ada, f"Content-Type: {content_type}", body), recipient=SERVER)
    assert (club.turns(), club.game().is_running) == (["Ud1-d3"], True)


def test_html_that_quotes_our_html_with_an_empty_plain_part_and_attachments(club):
    ada, _ = club.start()
    message = reply(ada, " ", quote=False, To=SERVER, In_Reply_To=None, References=None)
    message.add_alternative(f"<div>C@e3</div><hr>{ada.html}", subtype="html")
    message.add_attachment(b"\x89PNG", "image", "png", filename="photo.png")
    message.add_attachment("resign", filename="note.txt")
    message.add_attachment(write(ADA, "resign"), disposition="inline")
    assert kinds(club.deliver(message)) == ["receipt", "turn"]


@pytest.mark.parametrize(
    ("terms", "text", "turn"),
    [
        (JUDGE, "judge f4 attack f5,\nmove f5, attack\ng6", "Jf4xf5-f5xg6"),
        (JUDGE, "Jf4xf5\n-f5xg6", "Jf4xf5-f5xg6"),
        (JUDGE, "S@a1,\na2,b1", "S@a1,a2,b1"),
        (JUDGE, "d1-e1\n=K\nAda", "Sd1-e1=K"),
        (CAPTIVES, "cast boost\nd3-d4", "Boost,Ud3-d4"),
        (CAPTIVES, "d3 x e4\nreturn griffin", "Ud3xe4/G"),
    ],
)
def test_a_wrapped_turn_is_joined(club, terms, text, turn):
    club.play(club.start(terms), text)
    assert club.turns() == [turn]


@pytest.mark.parametrize(
    ("terms", "text"),
    [
        ("evoq white", "C@e3\nUd1-d3"),
        ("evoq white", "C@e3\n\nor Ud1-d3"),
        ("evoq white", "C@e3\nresgin"),
        ("evoq white", "Xd1-d3\nstatus"),
        ("evoq white", "C@e3\nI resign"),
        (JUDGE, "Jf4-e4\nand attack enemy on f5"),
        (JUDGE, "- f4-e4\n- e5-d5"),
        (CAPTIVES, "Boost\n\nUd3-d4"),
        (JUDGE, "f4-e4\ne5-d5"),
        (JUDGE, "Jf4xf5\n\nmove f5"),
        (JUDGE, "judge f4 attack f5,\nmvoe f5"),
        (JUDGE, "judge f4 attack f5\nmvoe f5"),
        (JUDGE, "Jf4-e4\n+5e"),
        (JUDGE, "Jf4-e4\nbuild"),
        (JUDGE, "judge f4 move e4 and then\nbuild on e3. Your turn!"),
        ("evoq white", f"C@e3\n\n{LONG_LINE}\nresign."),
        ("evoq white", f"{LONG_LINE}\nUd1-d3.\nInstead I play C@e3."),
        (JUDGE, "Jf4-e4,\nthen I want to attack the one on f5"),
    ],
)
def test_nothing_in_a_doubtful_mail_is_carried_out(club, terms, text):
    ada, _ = club.start(terms)
    before = club.state()
    (answer,) = club.reply(ada, text)
    assert (answer.kind in ("confirm", "refused"), club.state()) == (True, before)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Ud1-d33\nstatus", "no hex d33"),
        ("".join(f"moves e{row}\n" for row in range(21)), "at most 20 commands"),
        ("", "no turn and no command"),
        ("move C@3e\nstatus", "cannot be read"),
    ],
)
def test_a_faulty_mail_is_refused_whole(club, text, reason):
    (refused,) = club.reply(club.start()[0], text)
    assert (refused.kind, club.turns()) == ("refused", [])
    assert reason in refused.text


@pytest.mark.parametrize("heading", ["", OUTLOOK])
def test_a_reply_to_your_own_mail_does_not_obey_its_old_commands(club, heading):
    ada, _ = club.start()
    first = reply(ada, "resign\nC@e5")
    club.deliver(first)
    quote = f"{heading}resign\nC@e5\n\n{ada.text}"
    club.reply(ada, f"C@e3\n\n{quote}", quote=False, In_Reply_To=first["Message-ID"])
    assert (club.turns(), club.game().is_running) == (["C@e3"], True)


def test_any_attribution_ends_a_reply_to_your_own_mail(club):
    ada, _ = club.start()
    club.deliver(first := reply(ada, "Ud1-d3\nresgin"))
    club.reply(ada, "Sorry, ignore that.\nAda schrieb:\nUd1-d3", quote=False, In_Reply_To=first["Message-ID"])
    assert club.turns() == []


def test_an_unmarked_quote_of_an_unknown_mail_is_not_obeyed(club):
    ada, _ = club.start()
    (answer,) = club.reply(ada, f"Thoughts?\n\n{OUTLOOK}resign\n", quote=False, In_Reply_To="<x@app.example>")
    assert ("resign" in answer.text.partition("The deadline")[0], club.game().is_running) == (False, True)


@pytest.mark.parametrize(
    ("filler", "is_found"), [("a b\n" * 60_000, True), ("a b\n" * 70_000, False)], ids=["240 KB", "280 KB"]
)
def test_only_the_first_256_kb_are_searched(club, filler, is_found):
    (answer,) = club.deliver(write(ADA, filler.replace("a b\n" * 100, "a b " * 99 + "end\n") + "\nhelp"))
    assert ("Welcome" not in answer.text) == is_found


def nested(depth):
    message = EmailMessage()
    message.set_content("help")
    for _ in range(depth):
        inner, message = message, EmailMessage()
        message.make_mixed()
        message.attach(inner)
    return message


@pytest.mark.parametrize(
    ("depth", "parts", "kind"), [(20, 0, "info"), (21, 0, "refused"), (1, 99, "info"), (1, 100, "refused")]
)
def test_limits_on_nesting_and_parts(club, depth, parts, kind):
    message = nested(depth)
    for _ in range(parts):
        message.add_attachment(b"x", "image", "png")
    message["From"] = ADA
    assert kinds(club.deliver(message, recipient=SERVER)) == [kind]


@pytest.mark.parametrize(
    "header",
    [
        b"Message-ID: <[x@y]>",
        b"Subject: =?x?b?=?=",
        b"Subject: \xff\x00",
        b"Date: never",
        b"Content-Type: ;;",
    ],
)
def test_a_broken_header_is_no_obstacle(club, header):
    raw = b"From: Lovelace, Ada <ada@example.com>\r\n" + header + b"\r\n\r\nhelp\r\n"
    assert kinds(club.deliver(raw, recipient=SERVER)) == ["info"]


@pytest.mark.parametrize("raw", [b"", b"From: a@\r\n\r\nhelp", b"From: a@x.example, b@x.example\r\n\r\nhelp"])
def test_a_mail_with_nobody_to_answer_is_set_aside(club, raw):
    assert club.deliver(raw, recipient=SERVER) == []
    assert club.rows("inbox")[0].state == "set aside"


@pytest.mark.parametrize(
    "headers",
    [
        {"Auto_Submitted": "auto-replied"},
        {"Precedence": "bulk"},
        {"X_Autoreply": "yes"},
        {"Return_Path": "<>"},
        {"Subject": "Automatic reply: EVOQ! game 1"},
        {"Subject": "Réponse automatique : EVOQ!"},
        {"From": "Mail Delivery System <MAILER-DAEMON@example.com>"},
        {"From": SERVER},
    ],
    ids=str,
)
def test_automatic_mail_plays_nothing_and_gets_no_answer(club, headers):
    ada, _ = club.start()
    assert (club.reply(ada, "C@e3", **headers), club.turns()) == ([], [])


def test_bounces_confirm_nothing(club):
    (confirm,) = club.deliver(write(ADA, "challenge bo@example.net evoq"))
    report = with_body(confirm, "Content-Type: multipart/report; boundary=b", b"--b\r\n\r\nyes\r\n--b--\r\n")
    assert (
        club.deliver(reply(confirm, "yes"), envelope_sender="")
        == club.deliver(report, recipient=SERVER)
        == []
    )


@pytest.mark.parametrize("headers", [{"Auto_Submitted": "no"}, {"X_Auto_Response_Suppress": "All"}], ids=str)
def test_a_person_is_not_taken_for_a_machine(club, headers):
    ada, _ = club.start()
    assert len(club.reply(ada, "C@e3", **headers)) == 2
