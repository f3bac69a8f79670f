"""What an organiser may score, the operator's last word, and a forfeit by both."""

import gzip
from contextlib import closing

import pytest
import sqlalchemy as sa

from pbem.db import Database, schema
from tests.support.mailapp import reply
from tests.support.process import ROOT
from tests.support.tournaments import ORGANISER, Members, address, to, words

OPERATORS = "in the hands of the server's operator"


@pytest.fixture
def members(club):
    members = Members(club, 3)
    members.start()
    return members


@pytest.mark.sqlite_only
def test_an_organiser_scores_until_a_week_after_the_end_which_a_correction_does_not_move(club, members):
    members.play_out()
    club.run()
    club.after(days=6, hours=23)
    members.send(ORGANISER, "tournament score 1 1 draw")
    assert "has the result 1/2-1/2 already" in members.refused(ORGANISER, "tournament score 1 1 draw")
    club.after(hours=2)
    assert "ended over a week ago" in members.refused(ORGANISER, "tournament score 1 1 1-0")
    assert club.game(1).result == "1/2-1/2"
    assert club.pbem("tournament", "score", 1, 1, "1-0").exit_code == 0


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("command", "is_over"),
    [
        *((each, is_over) for each in ("game decide 1 0-1", "game cancel 1") for is_over in (False, True)),
        ("game reopen 1", True),
        ("tournament score 1 1 0-1", False),
        ("tournament score 1 1 0-0", True),
    ],
)
def test_an_organiser_never_overrules_the_operator(club, members, command, is_over):
    if is_over:
        members.end(club.game(1))
    assert club.pbem(*command.split()).exit_code == 0
    club.run()
    assert OPERATORS in members.refused(ORGANISER, "tournament score 1 1 1-0")
    members.send(ORGANISER, "tournament score 1 2 1-0")
    members.send(ORGANISER, "tournament score 1 2 0-1")
    assert club.game(2).result == "0-1"


@pytest.mark.sqlite_only
def test_an_organiser_cannot_score_what_was_cancelled(club, members):
    club.pbem("tournament", "cancel", 1)
    club.run()
    assert "was cancelled" in members.refused(ORGANISER, "tournament score 1 1 1-0")
    club.pbem("game", "reopen", 1)
    club.pbem("game", "decide", 2, "1-0")
    club.run()
    assert [game.id for game in members.running()] == [1]


def test_the_operator_also_beats_a_score_that_still_waits_for_the_job(club, members):
    (answer,) = members.send(ORGANISER, "standings 1")
    club.store(reply(answer, "tournament score 1 1 1-0\ntournament score 1 2 1-0", From=address(ORGANISER)))
    club.worker.handle_next()
    club.pbem("game", "decide", 1, "0-1")
    members.end(club.game(2))
    club.run()
    assert [club.game(number).result for number in (1, 2)] == ["0-1", "1-0"]


@pytest.mark.sqlite_only
def test_many_corrections_bring_one_new_table_and_their_answer_shows_it(club, members):
    members.play_out()
    club.run()
    scores = [f"tournament score 1 {number} draw" for number in (1, 2, 3)]
    mails = members.send(ORGANISER, "\n".join([*scores, "standings 1"]))
    assert [words(name, mails).count("final table again") for name in members.names] == [1, 1, 1]
    assert "1. Cy: 1 point" in to(ORGANISER, mails)[0].text


@pytest.mark.sqlite_only
@pytest.mark.parametrize("is_over", [False, True])
def test_a_double_forfeit_scores_nothing_and_is_not_rated(club, members, is_over):
    game = members.move(members.game_of("Ada", "Bo"), 2)
    if is_over:
        members.end(game, "Ada")
    club.run()
    mails = members.send(ORGANISER, f"tournament score 1 {game.id} 0-0")
    assert all("scored 0-0, as a forfeit by both players" in words(name, mails) for name in ("Ada", "Bo"))
    (pairing,) = (each for each in members.json()["pairings"] if each["game"] == game.id)
    assert (pairing["result"], pairing["forfeit"], club.rows("ratings")) == ("0-0", True, [])
    assert [points for *_, points in members.table()] == [0, 0, 0]
    assert club.site.get("/tournaments/1").text.count(">−</a>") == 2
    assert [each.result for each in members.records()] == ["*"] * 3

    members.send(ORGANISER, f"tournament score 1 {game.id} draw")
    assert members.table() == [(1, "Ada", 0.5), (1, "Bo", 0.5), (3, "Cy", 0)]


@pytest.mark.sqlite_only
def test_a_double_forfeit_counts_toward_two_in_a_row(club, members):
    first, second = (f"tournament score 1 {game.id} 0-0" for game in members.running("Ada"))
    assert "If you forfeit the next too" in words("Ada", members.send(ORGANISER, first))
    assert "you forfeited two games in a row" in words("Ada", members.send(ORGANISER, second))


@pytest.mark.sqlite_only
def test_a_double_forfeit_moves_nobody_on_a_ladder(club):
    members = Members(club, 2)
    members.open("ladder evoq")
    members.send("Bo", "climb 1")
    members.send(ORGANISER, "tournament score 1 1 0-0")
    assert (members.table(), members.running()) == ([(1, "Ada", 0), (2, "Bo", 0)], [])


# By game: how it ended, the event in our copy of its mail, and whether it is then the operator's.
BEFORE_THE_UPGRADE = {
    1: ("resignation", {"type": "GameEnded", "ending": "resigned"}, False),
    2: ("adjudication", {"type": "GameEnded", "ending": "decided"}, True),
    3: ("adjudication", {"type": "EndedByTournament", "cause": "scored"}, False),
    4: ("adjudication", {"type": "OrganiserCorrected"}, False),
    5: (None, {"type": "GameCorrected"}, True),
    6: ("adjudication", {"type": "TurnPlayed"}, True),  # the mail with its result has been erased
}


def test_games_that_the_operator_decided_before_the_upgrade_are_theirs(tmp_path, backend, new_postgres_url):
    stored = (ROOT / "tests/releases/0.5.0/season/pbem.sqlite3.gz").read_bytes()
    (tmp_path / "old.sqlite3").write_bytes(gzip.decompress(stored))
    place = new_postgres_url() if backend == "postgresql" else tmp_path / "new.sqlite3"
    with (
        closing(Database(tmp_path / "old.sqlite3")) as old,
        closing(Database(place)) as new,
        old.read() as source,
        new.write() as db,
    ):
        schema.run_migrations(db, "0013")
        (before := sa.MetaData()).reflect(db)
        for table in before.sorted_tables:
            if table.name != schema.VERSION_TABLE and (
                rows := source.execute(table.select()).mappings().all()
            ):
                db.execute(table.delete())
                db.execute(table.insert(), rows)
        games, outbox = before.tables["games"], before.tables["outbox"]
        for number, (termination, event, _) in BEFORE_THE_UPGRADE.items():
            db.execute(games.update().filter_by(id=number).values(termination=termination))
            db.execute(outbox.update().filter_by(game_id=number).values(notice={"events": [event]}))
        schema.run_migrations(db, "head")
        marked = db.scalars(sa.text("SELECT game_id FROM pairings WHERE is_operators")).all()
    assert sorted(marked) == [number for number, (*_, is_theirs) in BEFORE_THE_UPGRADE.items() if is_theirs]
