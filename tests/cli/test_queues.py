"""`pbem mail`, and erasing old mail."""

from datetime import UTC, datetime

import pytest
from click.testing import CliRunner

from pbem.cli import main
from pbem.mail.pipeline import screening
from tests.mail.test_delivery import through
from tests.support.club import kinds
from tests.support.mailapp import ADA, SERVER, Mail, reply, write


def pbem_mail(club, *arguments):
    return club.pbem("mail", *arguments)


def test_a_set_aside_move_is_listed_shown_and_played_on_retry(club, monkeypatch):
    ada, _ = club.start()
    assert "No mail is waiting" in pbem_mail(club, "list").output
    message = reply(ada, "C@e3\n\n-- \n\x1b[2Jsee you")
    with monkeypatch.context() as broken:
        broken.setattr(screening, "answering", None)
        club.deliver(message)

    assert pbem_mail(club, "list").output.splitlines()[1].split()[:3] == ["in-4", "set", "aside"]
    shown = pbem_mail(club, "show", "in-4").output
    assert ("AttributeError" in shown, "C@e3" in shown, ada.key in shown, "\x1b" in shown) == (
        True,
        True,
        False,
        False,
    )
    assert pbem_mail(club, "show", "in-4", "--raw").stdout_bytes == message.as_bytes()
    assert pbem_mail(club, "retry", "in-4").exit_code == 0
    assert kinds(club.run()) == ["receipt", "turn"]


def test_a_failed_mail_is_sent_on_retry(club, relay):
    through(club, relay.url)
    relay.refusals["ada@example.com"] = "552 Mailbox full"
    club.deliver(write(ADA, "help"))
    assert "552 Mailbox full" in pbem_mail(club, "list", "--state", "failed").output
    assert "How to play by email" in pbem_mail(club, "show", "out-1").output
    drawn = Mail(pbem_mail(club, "show", "out-1", "--raw").stdout_bytes)

    relay.refusals.clear()
    assert "out-1" in pbem_mail(club, "retry", "--all").output
    club.now = datetime.now(UTC)  # the command ran on the real clock
    club.run()
    assert relay.take(1)[0].key == drawn.key


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["retry", "in-1"], "not done twice"),
        (["retry"], "--all"),
        (["show", "in-9"], "no mail 'in-9'"),
        (["show", "1"], "like in-12"),
    ],
)
def test_a_bad_request_gets_the_reason(club, arguments, reason):
    club.deliver(write(ADA, "help"))
    result = pbem_mail(club, *arguments)
    assert (result.exit_code != 0, reason in result.output) == (True, True)


def test_a_wrong_data_folder_is_not_made(tmp_path):
    result = CliRunner().invoke(main, ["mail", "list"], env={"PBEM_DATA": str(tmp_path / "typo")})
    assert ("no database" in result.output, list(tmp_path.iterdir())) == (True, [])


def test_handled_mail_is_erased_after_thirty_days_and_play_goes_on(club):
    ada, _ = club.start("evoq white clock 90d+0d/90d")
    club.deliver(question := reply(ada, "status\n\nA private remark."))
    club.deliver(b"no sender", recipient=SERVER)
    club.wait(days=29)
    assert not club.worker.erase_old_mail()
    club.wait(days=2)
    assert [club.worker.erase_old_mail() for _ in range(2)] == [True, False]

    assert [(row.state, row.raw) for row in club.rows("inbox")] == [("erased", b"")] * 4 + [
        ("set aside", b"no sender")
    ]
    assert (club.rows("outbox"), club.rows("requests")[0].readings) == ([], [])
    club.database.close()
    assert not any(b"private remark" in file.read_bytes() for file in club.settings.data.iterdir())
    assert club.deliver(question) == []
    assert kinds(club.reply(ada, "C@e3")) == ["receipt", "turn"]
