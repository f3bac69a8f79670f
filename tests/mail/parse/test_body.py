"""Which part is the body, why a mail has none, and the limits on what is read."""

import base64
import tracemalloc
from functools import partial
from pathlib import Path

import pytest

from tests.mail.parse.mails import OURS, OURS_HTML, PHOTO, QUOTED, html, multipart, parse, part, readings
from tests.mail.parse.writers import AT_ONCE, outcome

VECTORS = Path(__file__).parents[2] / "vectors" / "mail"
TURN = part(f"Ud1-d3\n\n{OURS}")
PGP_SIGNATURE = "-----BEGIN PGP SIGNATURE-----\n\niQEzBAEB\n-----END PGP SIGNATURE-----\n"
PGP_MESSAGE = "-----BEGIN PGP MESSAGE-----\n\nhQEMA\n-----END PGP MESSAGE-----\n"


def vector(name, ours, typed="Ud1-d3"):
    raw = (VECTORS / f"{name}.eml").read_text(encoding="utf-8").replace("Ud1-d3", typed)
    values = {
        each.replace("-", "_").upper(): ours.headers[each] for each in ("Reply-To", "Subject", "Message-ID")
    }
    for field, value in (values | {"OUR_TEXT": ours.text, "OUR_HTML": ours.html}).items():
        raw = raw.replace(f"{{{field}}}", value)
    return raw.encode()


@pytest.mark.sqlite_only
@pytest.mark.parametrize("name", sorted({path.stem for path in VECTORS.iterdir()} - {"reaction"}))
def test_vector(club, name):
    assert outcome(club, partial(vector, name)) == AT_ONCE


@pytest.mark.sqlite_only
def test_a_reaction_gets_no_answer_and_counts_toward_no_limit(club):
    ada, _ = club.start()
    before = club.rows("mailboxes"), club.rows("tallies")
    assert club.deliver(vector("reaction", ada), recipient=ada.headers["Reply-To"]) == []
    assert (club.rows("mailboxes"), club.rows("tallies")) == before


BODIES = {
    "named": part("Ud1-d3", "text/plain; name=a.txt"),
    "named, with a photo": multipart("mixed", part("Ud1-d3", "text/plain; name=message.txt"), PHOTO),
    "named, quoting us": multipart("mixed", part(f"Ud1-d3\n{OURS}", "text/plain; name=a.txt"), PHOTO),
    "after a photo": multipart("mixed", PHOTO, TURN),
    "after an empty part and a photo": multipart("mixed", part(""), PHOTO, TURN),
    "after an empty part": multipart("mixed", part(""), TURN),
    "after a banner": multipart("mixed", part("CAUTION: External email."), part("Ud1-d3")),
    "after a stub": multipart("mixed", part("This message is in MIME format."), html("Ud1-d3")),
    "above a footer": multipart("mixed", html(f"Ud1-d3{OURS_HTML}"), part("To leave, reply\nstop")),
    "no headers": multipart("mixed", b"\r\nUd1-d3"),
    "never closed": multipart("mixed", multipart("alternative", TURN).rpartition(b"\n--")[0], part("resign")),
    "S/MIME": multipart("signed", TURN, part("MIIG", "application/pkcs7-signature; name=smime.p7s")),
    "PGP/MIME": multipart("signed", TURN, part(PGP_SIGNATURE, "application/pgp-signature")),
    "PGP": part(
        f"-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\nUd1-d3\n- -- \nresign\n{PGP_SIGNATURE}"
    ),
    "beside winmail.dat": multipart("mixed", TURN, part("x", "application/ms-tnef; name=winmail.dat")),
}


@pytest.mark.parametrize("name", BODIES)
def test_the_body_is_found(name):
    assert (readings(BODIES[name]), parse(BODIES[name]).fault) == (["Ud1-d3"], None)


def test_text_around_a_photo_is_one_text():
    assert readings(multipart("mixed", part("Ud1-d3"), PHOTO, part("No, wait"))) == ["Ud1-d3\nNo, wait"]


@pytest.mark.parametrize(
    "file",
    [
        part("resign", "text/plain; name=notes.txt"),
        part("resign", "text/plain; name*=utf-8''n%C3%B6tes.txt"),
        part("resign", "text/plain", "Content-Disposition: inline;\r\n filename*0=notes"),
        part("resign", "text/plain", "Content-Disposition: ATTACHMENT"),
        part("resign", "text/plain", f"X-Long: {'a' * 9000}", "Content-Disposition: attachment"),
        part("resign", "text/html; name=page.html"),
        part(part("resign"), "message/rfc822"),
    ],
    ids=range(7),
)
def test_an_attached_file_is_never_read(file):
    assert readings(multipart("mixed", TURN, PHOTO, file)) == ["Ud1-d3"]
    for others in ([], [part("")], [part(QUOTED)], [PHOTO]):
        assert readings(multipart("mixed", *others, file)) == [""]


def test_a_text_part_below_the_body_is_a_file_even_without_a_name():
    assert readings(multipart("mixed", part("Hello"), part("resign"))) == ["Hello"]
    for body in (QUOTED, "", "Sent from my iPhone"):
        assert readings(multipart("mixed", part(body), part("resign"))) == [""]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (multipart("encrypted", part("Version: 1", "application/pgp-encrypted"), part("x")), "is encrypted"),
        (part(PGP_MESSAGE), "is encrypted"),
        (html(PGP_MESSAGE.replace("\n", "<br>")), "is encrypted"),
        (part("MIAG", "application/pkcs7-mime; smime-type=enveloped-data"), "is encrypted"),
        (
            multipart("mixed", part("Open it"), part("x", "application/x-microsoft-rpmsg-message")),
            "is encrypted",
        ),
        (part("MIAG", "application/x-pkcs7-mime; smime-type=signed-data"), "S/MIME signature"),
        (multipart("mixed", part("\n"), part("x", "application/ms-tnef")), "winmail.dat"),
        (PHOTO, "a picture but no text"),
        (multipart("mixed", part(f"Sent from my iPhone\n{QUOTED}"), PHOTO), "a picture but no text"),
        (multipart("mixed", part("Ud1-d3", "text/plain; name=turn.txt")), "an attachment but no text"),
    ],
    ids=range(10),
)
def test_the_fault_says_why_nothing_can_be_read(body, reason):
    assert readings(body) == [""]
    assert reason in str(parse(body).fault.message)


def test_our_own_picture_in_the_quote_is_no_fault():
    assert parse(multipart("related", html(OURS_HTML), part("x", "image/png; name=board.png"))).fault is None


@pytest.mark.parametrize("length", range(6, 10))
def test_base64_that_was_cut_is_read(length):
    encoded = base64.b64encode(b"Ud1-d3\n\n\n\n\n\n")[: length + 2]
    assert readings(part(encoded, "text/plain", "Content-Transfer-Encoding: base64")) == ["Ud1-d3"]


def test_a_limit_never_leaves_half_a_line():
    assert readings("Hi" + "\n" * (256 * 1024 - 8) + "Jf4xf5-f5xg6") == ["Hi"]
    assert readings(html("Hi<br>" + "<b>" * 4998 + "Jf4xf5" + "<i>" * 5 + "-f5xg6")) == ["Hi"]


def test_a_part_ends_where_boundaries_are_no_longer_looked_for():
    assert "resign" not in parse(multipart("mixed", part("--b\n" * 10_001), part("resign"))).text


def test_empty_and_quoted_lines_count_for_nothing():
    assert readings("\n" * 100_000 + "> a\n" * 30_000 + "Ud1-d3") == ["Ud1-d3"]


def test_words_far_down_are_kept_with_any_heading_above_them():
    (text,) = readings("Hello\n" * 300 + "From: Bo\nSent: Monday\n\nNo, wait")
    assert text.endswith("Hello\nFrom: Bo\nSent: Monday\n\nNo, wait")


@pytest.mark.parametrize("filler", [b"\r\n", b"\r", b"a:\r\n", b" a\r\n", b"--b\r\n", b"--\r\n"])
@pytest.mark.parametrize(
    "start",
    [
        b"",
        b"\r\n",
        part("", "multipart/mixed; boundary=b"),
        part("", "text/html", "Content-Transfer-Encoding: base64"),
    ],
    ids=["headers", "text", "preamble", "base64"],
)
def test_memory_does_not_depend_on_the_shape(start, filler):
    size = 4_000_000
    body = start + filler * (size // len(filler))
    tracemalloc.start()
    try:
        list(parse(body).own_lines(is_marked=True))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 4 * size  # the mail itself, and two copies for its digest
