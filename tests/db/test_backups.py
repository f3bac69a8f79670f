"""Backups, between both kinds of database."""

import gzip
import io
import stat

import pytest

from pbem.db import backup, columns
from tests.cli.test_commands import start_game
from tests.support.club import kinds
from tests.support.mailapp import CY, reply
from tests.support.process import PATIENCE


def everything(club):
    return {name: club.rows(name) for name in columns.metadata.tables}


def holds_all_of(restored, before):
    """A restore adds only its own time, pauses for the clocks, and the mail that tells the players."""
    after = everything(restored)
    grown = {name for name in before if after[name] != before[name]}
    is_kept = all(row in after[name] for name in grown for row in before[name])
    return is_kept and grown == {"server", "pauses", "credits", "keys", "outbox"}


@pytest.fixture
def busy_club(club):
    """With a finished game, and a running one that has a watcher, a conditional line and mail in waiting."""
    club.reply(club.play(club.start(), "C@e3", "C@e7")[0], "resign")
    ada, _ = club.start()
    club.command(CY, "watch 2\nseek vocare\nvacation 2")
    club.bos_turn = club.reply(ada, "C@e3\nif C@e7 then Ud1-d3\nsay ¡Suerte!")[1]
    club.store(reply(ada, "draw"))
    return club


@pytest.mark.parametrize("target", ["sqlite", "postgresql"])
def test_a_restored_club_is_whole_and_plays_on(busy_club, new_club, new_postgres_url, tmp_path, target):
    assert busy_club.pbem("backup", file := tmp_path / "club.backup").exit_code == 0
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    moved = new_club(DATABASE_URL=new_postgres_url() if target == "postgresql" else None)
    assert moved.pbem("restore", file).exit_code == 0
    assert holds_all_of(moved, everything(busy_club))

    moved.now = busy_club.now
    moved.reply(busy_club.bos_turn, "C@e7")
    assert moved.turns(2) == ["C@e3", "C@e7", "Ud1-d3"]
    assert kinds(moved.start()) == ["turn", "receipt"]


def test_a_backup_is_of_one_moment(busy_club, new_club):
    before = everything(busy_club)

    class PlayingOn(io.BytesIO):
        def write(self, data):
            if self.tell() > 10 and busy_club.game(2).ply == 1:  # past gzip's header
                busy_club.reply(busy_club.bos_turn, "C@e7")
            return super().write(data)

    backup.write(busy_club.database, file := PlayingOn())
    moved = new_club()
    moved.pbem("restore", "-", stdin=file.getvalue())
    assert (holds_all_of(moved, before), busy_club.game(2).ply) == (True, 3)


def repacked(change):
    return lambda data: gzip.compress(change(gzip.decompress(data)))


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda data: data[:-50], "cut short"),
        (lambda data: b"", "not a backup"),
        (lambda data: b'[Event "?"]', "no backup"),
        (repacked(lambda text: text[: text.rindex(b"{")]), "incomplete"),
        (repacked(lambda text: text.replace(b'"table": "keys"', b'"table": "locks"')), "was changed"),
        (repacked(lambda text: text.replace(b'"schema": "0', b'"schema": "9')), "newer pbem"),
    ],
)
def test_a_bad_backup_restores_nothing(club, new_club, damage, reason):
    club.start()
    data, moved = club.pbem("backup").stdout_bytes, new_club()
    result = moved.pbem("restore", "-", stdin=damage(data))
    assert (result.exit_code, reason in result.output, moved.rows("players")) == (1, True, [])
    assert moved.pbem("restore", "-", stdin=data).exit_code == 0


def test_nothing_is_overwritten(club, tmp_path):
    empty = club.pbem("backup").stdout_bytes
    club.start()
    assert "not empty" in club.pbem("restore", "-", stdin=empty).output
    assert "cannot be written" in club.pbem("backup", tmp_path / "no/folder").output
    if not club.settings.database_url:
        assert "the database itself" in club.pbem("backup", club.settings.database).output
    assert club.game().is_running


def test_a_running_server_moves_up_to_postgresql(launch, relay, new_postgres_url):
    old = launch("pbem", "serve", PBEM_RELAY=relay.url)
    old.send(reply(start_game(old, relay, "evoq white")[0], "C@e3"))
    _, bo = relay.take(2)
    old.expect("Outbox 7 sent")
    assert launch("pbem", "backup", "club.backup").process.wait(PATIENCE) == 0
    old.stop()
    url = new_postgres_url()
    assert launch("pbem", "restore", "club.backup", DATABASE_URL=url).process.wait(PATIENCE) == 0
    new = launch("pbem", "serve", PBEM_RELAY=relay.url, DATABASE_URL=url)
    assert kinds(relay.take(2)) == ["receipt", "turn"]  # they say that it was restored
    new.send(reply(bo, "C@e7"))
    assert kinds(relay.take(2)) == ["turn", "receipt"]
    assert (new.stop(), "pbem has stopped." in new.output) == (0, True)
