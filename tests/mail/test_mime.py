"""The parts of a mail come out as they went in, in lines that MIME allows."""

from email import message_from_bytes, policy

import pytest

from pbem.mail.send import mime


@pytest.mark.parametrize("end", [" ", "\t", "=", "é", "\n.", "\n--=_alternative"])
def test_a_text_survives_whatever_ends_its_lines(end):
    text = "".join(f"{'a' * length}{end}\n" for length in range(160))
    raw = mime.build({}, text, text)
    assert max(map(len, raw.split(b"\r\n"))) <= 76
    parts = message_from_bytes(raw, policy=policy.default).iter_parts()
    assert [part.get_content().replace("\r\n", "\n") for part in parts] == [text, text]


def test_pictures_go_with_the_html_and_records_are_attached():
    png = bytes(range(256))
    raw = mime.build({"Subject": "対局"}, "text", "html", ("a@example.org", png), records={"1.pgn": "é\n"})
    mail = message_from_bytes(raw, policy=policy.default)
    _, picture = mail.get_body(("related",)).iter_parts()
    (record,) = mail.iter_attachments()
    assert mail["Subject"] == "対局"
    assert (picture["Content-ID"], picture.get_content()) == ("<a@example.org>", png)
    assert (record.get_filename(), record.get_content()) == ("1.pgn", "é\n".encode())
