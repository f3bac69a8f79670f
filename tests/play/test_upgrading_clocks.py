"""Time that release 0.5.0 worked out from its queues is kept by the migration that begins to store it."""

from datetime import timedelta
from importlib import import_module

import pytest
from alembic.migration import MigrationContext
from alembic.operations import Operations

from tests.play.test_time_given import (
    POSTMASTER,
    crash,
    days_until_the_end,
    deadline,
    refuse,
    under_way,
)
from tests.support.mailapp import ADA, BO, reply


def upgrade(club):
    """Takes out all that the migration adds, which leaves what that release had, and runs it again."""
    with club.database.write() as db, Operations.context(MigrationContext.configure(db)) as op:
        op.drop_table("credits")
        for column in ("white_excused", "black_excused", "white_warnings", "black_warnings"):
            op.drop_column("games", column)
        import_module("pbem.db.migrations.versions.0014_credits").upgrade()


@pytest.mark.parametrize("has_left", [False, True])
def test_a_wait_for_a_turn_mail_is_kept_whole_and_the_limit_starts_afresh(club, has_left):
    ada, _ = under_way(club)
    refuse(club, BO)
    club.reply(ada, "Ud1-d3")
    club.wait(days=10)
    club.relay_fault = None if has_left else club.relay_fault
    club.outbox_worker.send_next()
    upgrade(club)
    assert deadline(club) > club.now + timedelta(days=3, minutes=-1)
    club.after(hours=1)
    assert days_until_the_end(club) == (3 if has_left else 3 + 2)


def test_a_wait_for_a_digest_is_kept(club):
    ada, _ = under_way(club)
    club.reply(ada, "digest on")
    refuse(club, ADA)
    club.after(days=1)
    club.relay_fault = None
    club.after(hours=20)
    before = deadline(club)
    upgrade(club)
    assert deadline(club) == before > club.game().updated_at + timedelta(days=3, hours=19)


def test_a_move_that_crashed_still_holds_its_clock(club, monkeypatch):
    crash(club, monkeypatch, reply(under_way(club)[0], "Ud1-d3"))
    upgrade(club)
    club.after(days=20)
    club.pbem("mail", "retry", "--all")
    club.run()
    assert club.turns()[2:] == ["Ud1-d3"]


def test_a_reply_to_the_postmaster_no_longer_does(club):
    club.deliver(reply(under_way(club)[0], "Hello", To=POSTMASTER))
    upgrade(club)
    assert days_until_the_end(club) == 3
