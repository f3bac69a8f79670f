"""The `pbem` command, as real processes."""

import random
import shutil
import socket
from contextlib import closing
from io import BytesIO
from itertools import islice

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from click.testing import CliRunner

import notation
from pbem.cli import main
from pbem.db import Database, columns
from tests.support.club import kinds
from tests.support.mailapp import ADA, reply, write
from tests.support.process import PATIENCE, ROOT, free_port


def start_game(server, relay, terms):
    server.send(write(ADA, f"challenge bo@example.net {terms}"))
    server.send(reply(*relay.take(1), "yes"))
    server.send(reply(relay.take(2)[1], "accept"))
    return relay.take(2)


def eager_turn(position, dice):
    turns = list(islice(position.legal_turns(), 500))
    wins = [turn for turn in turns if position.play(turn).result() != "*"]
    return dice.choice(wins or [turn for turn in turns if set(str(turn)) & set("x=")] or turns)


@pytest.mark.parametrize(("variant", "options"), [("evoq", ""), ("vocare", "size 6")])
def test_a_whole_game_over_smtp(launch, relay, variant, options):
    server = launch("pbem", "serve", PBEM_RELAY=relay.url)
    mails, dice, played = start_game(server, relay, f"{variant} {options}"), random.Random(3), []
    position = notation.position(variant, mails[0].fen)
    while position.result() == "*":
        played.append(eager_turn(position, dice))
        server.send(reply(next(mail for mail in mails if mail.kind == "turn"), str(played[-1])))
        position, mails = position.play(played[-1]), relay.take(2)
        assert [mail.fen for mail in mails] == [position.fen()] * 2

    assert kinds(mails) == ["finished", "finished"]
    exported = server.get("/games/1.pgn")
    assert exported == server.get("/games.pgn") == mails[0].record()
    (record,) = notation.read(BytesIO(exported))
    assert (record.turns, record.end, record.tags["Result"]) == (played, position, position.result())
    assert server.stop() == 0
    assert not any(secret in server.output for secret in ("ada@", "bo@", mails[0].key, "Traceback"))


def test_mail_that_got_250_survives_a_kill(launch, relay):
    server = launch("pbem", "serve", PBEM_RELAY=relay.url)
    ada, _ = start_game(server, relay, "evoq white")
    server.stop()
    listener = launch("pbem", "listen")
    listener.send(reply(ada, "C@e3"))
    listener.process.kill()
    launch("pbem", "work", PBEM_RELAY=relay.url)
    assert kinds(relay.take(2)) == ["receipt", "turn"]


def test_the_procfile_runs_on_an_empty_folder(launch, relay, tmp_path):
    shutil.copy(ROOT / "Procfile", tmp_path)
    server = launch("honcho", "start", PBEM_RELAY=relay.url, PORT=str(free_port()))
    assert server.get("/healthz") == b"ok\n"
    ada, _ = start_game(server, relay, "evoq white")
    assert f"{server.url}/games/1" in ada.text
    assert b"Ada" in server.get("/games/1")


def test_the_demo_keeps_to_a_folder_of_its_own(launch, tmp_path):
    server = launch("pbem", "serve", "--demo")
    assert server.expect(r"Practice mailbox: (\S+)") == f"{server.url}/practice/"
    assert b"computer-made" in server.get("/")
    assert [path.name for path in tmp_path.iterdir()] == ["demo-data"]


def test_a_port_in_use_gets_one_line(launch):
    with closing(socket.create_server(("127.0.0.1", 0))) as taken:
        server = launch("pbem", "serve", PORT=str(taken.getsockname()[1]))
        assert server.expect(r"Error: Cannot listen on .* Check PORT")
        assert server.process.wait(PATIENCE) == 1


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PORT", "eighty"),
        ("PBEM_ADDRESS", "play"),
        ("PBEM_URL", "example.org"),
        ("PBEM_RELAY", "smtp://club:secret@host:port"),
        ("PBEM_RELAY", "smtp://a..b"),
        ("DATABASE_URL", "secret"),
        ("PBEM_IMAP", "https://club:secret@host"),
        ("PBEM_DKIM_KEY", "no-such-file"),
    ],
)
def test_a_bad_setting_is_named_and_not_repeated(tmp_path, name, value):
    result = CliRunner().invoke(main, ["migrate"], env={"PBEM_DATA": str(tmp_path), name: value})
    assert (result.exit_code, name in result.output, "secret" in result.output) == (1, True, False)


@pytest.mark.parametrize("name", ["PBEM_TLS_CERT", "PBEM_TLS_KEY", "PBEM_DKIM_KEY"])
def test_a_file_that_holds_no_key_stops_the_start(launch, name):
    server = launch("pbem", "serve", **{name: str(ROOT / "README.md")})
    assert server.expect(rf"Error: .*{name}")
    assert server.process.wait(PATIENCE) == 1


def test_the_migrations_make_the_schema_that_the_queries_expect(club):
    with club.database.read() as db:
        assert compare_metadata(MigrationContext.configure(db), columns.metadata) == []


def test_sqlite_commits_are_durable(tmp_path):
    with closing(Database(tmp_path / "pbem.sqlite3")) as database, database.read() as db:
        assert db.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
        assert db.exec_driver_sql("PRAGMA synchronous").scalar() == 2


def test_a_database_from_a_newer_version_is_left_alone(club):
    with club.database.write() as db:
        db.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    result = club.pbem("migrate")
    assert (result.exit_code, "newer pbem" in result.output) == (1, True)
