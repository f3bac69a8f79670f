"""What grows with one player's games is done in steps, and other players' moves go in between."""

import io

import pytest

import notation
from pbem.mail.send import exports
from pbem.play.actions import closing
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.games.games import GAMES
from pbem.play.games.terms import Terms
from pbem.play.queues import errands, outbox
from tests.support.club import kinds
from tests.support.mailapp import ADA, CY, reply, write
from tests.support.setup import SETUP, account

COUNT = 7


def start_games_of_cy(club):
    with club.database.write() as db:
        pair = [
            account(db, address, name, club.now)
            for address, name in (("cy@example.org", "Cy"), ("di@example.com", "Di"))
        ]
        for _ in range(COUNT):
            UnitOfWork(db, SETUP, club.now).start_game(*pair, Terms("evoq", "white"))


def confirm_without_running(club, command):
    (asked,) = club.deliver(write(CY, command))
    club.store(reply(asked, "yes", From=CY))
    assert club.worker.handle_next()


def test_a_deleted_accounts_games_are_wound_up_a_few_at_a_time(club, monkeypatch):
    def left():
        rows = club.rows("games")
        return sum(bool(row.subject_names) for row in rows), sum(row.status == "running" for row in rows)

    monkeypatch.setattr(closing, "SUBJECTS_A_STEP", 4)
    start_games_of_cy(club)
    confirm_without_running(club, "delete account")
    steps = [left()]
    while club.timers.run_next():
        steps.append(left())
    assert steps == [(3, 7), (0, 5), (0, 3), (0, 1), (0, 0)]
    told = [mail for mail in club.run() if mail.to == "di@example.com"]
    assert kinds(told) == ["finished"] * COUNT
    assert not any("Cy" in f"{mail.message['Subject']} {mail.text}" for mail in told)


def test_a_moves_mail_leaves_while_a_large_export_is_being_read(club, monkeypatch):
    monkeypatch.setattr(exports, "RECORDS_A_BATCH", 2)
    ada, _ = club.start()
    start_games_of_cy(club)
    confirm_without_running(club, "export")
    already = len(club.sent)
    assert club.outbox_worker.send_next()
    club.store(reply(ada, "C@e3", From=ADA))
    club.run()
    *of_the_move, exported = club.sent[already:]
    assert sorted(kinds(of_the_move)) == ["receipt", "turn"]
    sites = [record.tags["Site"] for record in notation.read(io.BytesIO(exported.record()))]
    assert sites == [f"https://example.org/games/{number}" for number in range(2, COUNT + 2)]


@pytest.mark.sqlite_only
def test_an_export_with_a_damaged_game_fails_alone(club, monkeypatch):
    monkeypatch.setattr(exports, "RECORDS_A_BATCH", 2)
    start_games_of_cy(club)
    confirm_without_running(club, "export")
    with club.database.write() as db:
        db.execute(GAMES.update().filter_by(id=3).values(start_fen="damaged"))
    assert (club.run(), club.rows("outbox")[-1].state) == ([], "failed")
    assert kinds(club.deliver(write(ADA, "help"))) == ["info"]


@pytest.mark.sqlite_only
def test_a_moves_mail_overtakes_all_but_the_first_few_that_one_request_causes(club):
    ada, _ = club.start()
    start_games_of_cy(club)
    confirm_without_running(club, "games")
    already = len(club.sent)
    club.deliver(reply(ada, "C@e3", From=ADA))
    is_of_the_move = [mail.to != "cy@example.org" for mail in club.sent[already:]]
    assert len(is_of_the_move) == COUNT + 3
    assert is_of_the_move[: outbox.MOST_PROMPT + 2].count(True) == 2


@pytest.mark.parametrize(
    ("command", "reader"), [("games", "cy@example.org"), ("vacation 3", "di@example.com")]
)
def test_a_command_about_all_games_mails_a_few_at_a_time_and_each_once(club, monkeypatch, command, reader):
    monkeypatch.setattr(errands, "GAMES_A_STEP", 3)
    start_games_of_cy(club)
    confirm_without_running(club, command)
    assert len([row for row in club.rows("outbox") if row.game_id]) == 3
    about_games = [mail for mail in club.run() if "X-PBEM-Game" in mail.headers]
    assert sorted((mail.to, int(mail.headers["X-PBEM-Game"])) for mail in about_games) == [
        (reader, number) for number in range(1, COUNT + 1)
    ]
    assert club.rows("errands") == []
