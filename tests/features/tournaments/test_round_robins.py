"""Round robins, from the first mail to the final table."""

import re
from collections import Counter
from datetime import timedelta
from itertools import combinations, permutations

import pytest

from pbem.features.tournaments import actions
from pbem.play.accounts import players
from pbem.play.actions import playing
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.clocks import pauses
from pbem.play.games.ratings import RATINGS
from tests.support.mailapp import bounce
from tests.support.tournaments import NAMES, ORGANISER, Members, address, to, words

pytestmark = pytest.mark.sqlite_only  # test_anything_goes runs this SQL on PostgreSQL too


def pairs(records):
    return sorted((each.tags["White"], each.tags["Black"]) for each in records)


def test_twelve_newcomers_need_one_mail_each_and_then_only_moves(club):
    club.command(f"Olga <{address('Olga')}>", "tournament new round-robin evoq players 12 named Spring Cup")
    for name in NAMES[:12]:
        club.command(f"{name} <{address(name)}>", "join 1")
    assert len(club.rows("inbox")) == 2 * 13

    members = Members(club, 0)
    assert Counter(
        each.name for game in members.running() for each in (game.white, game.black)
    ) == dict.fromkeys(NAMES[:12], 4)
    # Each answers the mails that ask for a turn. Black resigns in place of a first one.
    for mail in club.sent:
        if mail.kind == "turn":
            club.reply(mail, "C@e3" if " w " in mail.fen else "resign", quote=False)

    records = members.records()
    assert sorted(tuple(sorted(pair)) for pair in pairs(records)) == list(combinations(NAMES[:12], 2))
    assert {each.tags["Event"] for each in records} == {"Spring Cup"}
    assert Counter(each.tags["Round"] for each in records) == {str(number): 6 for number in range(1, 12)}
    assert (members.json()["status"], sorted(points for *_, points in members.table())) == (
        "finished",
        [5] * 6 + [6] * 6,
    )
    assert all(
        'Play in "Spring Cup" (tournament 1) is over.' in words(name, club.sent) for name in NAMES[:12]
    )
    assert {mail.headers["X-PBEM-Tournament"] for mail in club.sent if mail.kind != "confirm"} == {"1"}


def test_a_game_starts_with_the_result_that_makes_room_for_it(club):
    members = Members(club, 6)
    members.start("round-robin evoq at-once 1")
    assert [game.round for game in members.running()] == ["1"] * 3
    members.beat("Ada", "Flo")
    members.end(members.game_of("Bo", "Ed"), "Bo")  # no job runs, and Cy and Di are still in round 1
    assert [(game.round, game.white.name, game.black.name) for game in members.running()] == [
        ("1", "Cy", "Di"),
        ("2", "Ada", "Bo"),
        ("4", "Flo", "Ed"),
    ]


def test_a_double_round_robin(club):
    members = Members(club, 3)
    members.start("double-round-robin vocare size 6 clock 3d+1d/5d soft unrated")
    assert {(game.clock, game.is_soft, game.rated) for game in members.running()} == {
        ("3d+1d/5d", True, False)
    }
    members.play_out(lambda *names: None if "Cy" in names else "Bo")
    assert pairs(members.records()) == list(permutations(members.names, 2))
    assert members.table() == [(1, "Bo", 3), (2, "Cy", 2), (3, "Ada", 1)]


def test_more_than_sixteen_play_in_groups_by_rating_and_then_a_final(club):
    members = Members(club, 17)
    members.open()
    with club.database.write() as db:
        strengths = [{"player_id": number, "mu": number} for number in range(1, 18)]
        db.execute(RATINGS.insert().values(variant="evoq", sigma=1, games=20), strengths)
    members.send(ORGANISER, "tournament start 1")
    first_group = {each["white"] for each in members.json()["pairings"] if each["group"] == 1}
    assert first_group == {"Quin", "Nel", "Max", "Jo", "Ida", "Flo", "Ed", "Bo", "Ada"}

    members.play_out(lambda *names: "Cy" if {*names} == {"Ada", "Cy"} else min(names))
    (final,) = [each for each in members.json()["pairings"] if each["group"] == "final"]
    assert ({final["white"], final["black"]}, final["round"]) == ({"Ada", "Cy"}, 10)
    assert members.table()[:4] == [(1, "Cy", 8), (2, "Ada", 8), (3, "Bo", 7), (4, "Di", 6)]
    assert (len(members.records()), members.json()["status"]) == (36 + 28 + 1, "finished")
    assert "The final" in club.site.get("/tournaments/1").text
    assert "Quin" in club.site.get("/tournaments/1?group=1").text.partition("</table>")[0]


def test_where_nobody_moves_nobody_wins(club):
    members = Members(club, 2)
    members.start()
    mails = club.after(days=8)
    assert members.table() == [(1, "Bo", 1), (2, "Ada", 0)]  # the forfeit scores all the same
    for text in (words("Ada", mails), words("Bo", mails), club.site.get("/tournaments/1").text):
        assert "There is no winner, as nobody in first place ever played a turn." in text
        assert not re.search("The winner is|You are the winner", text)


def test_one_turn_is_enough_to_win(club):
    members = Members(club, 2)
    members.start()
    members.move(members.running()[0])
    club.run()
    assert "You are the winner." in words("Ada", club.after(days=8))


def test_a_group_in_which_nobody_moved_sends_nobody_to_a_final(club):
    members = Members(club, 17)
    members.start("round-robin evoq at-once 1 clock none")
    members.move(members.running()[0], plies=2)
    staying = {club.game(1).white.name, "Bo"}  # one from each group
    with club.database.write() as db:
        for name in sorted(set(members.names) - staying):
            actions.leave(UnitOfWork(db, club.settings, club.now), 1, players.by_name(db, name))
    while club.timers.run_next():
        pass
    found = members.json()
    assert (found["status"], {each["group"] for each in found["pairings"]}) == ("finished", {1, 2})


def test_the_result_says_what_broke_a_tie(club):
    members = Members(club, 4)
    members.start()
    for winner, loser in [("Bo", "Ada"), ("Ada", "Cy"), ("Ada", "Di"), ("Bo", "Di"), ("Cy", "Bo")]:
        members.end(members.game_of(winner, loser), winner)
    result = words("Ada", members.beat("Di", "Cy"))
    assert "1. Bo: 2 points, ahead on the games between the tied players\n" in result
    assert "2. Ada: 2 points\n" in result


def test_a_first_turn_that_never_comes_is_an_unrated_forfeit(club):
    members = Members(club, 2)
    members.start()
    members.move(members.running()[0])
    club.run()
    mails = club.after(days=8)
    (record,) = members.records()
    assert (record.result, record.tags["Termination"], club.rows("ratings")) == ("1-0", "forfeit", [])
    assert members.table() == [(1, "Ada", 1), (2, "Bo", 0)]
    assert "If you forfeit the next too" in words("Bo", mails)
    assert "If you forfeit" not in words("Ada", mails)


def absent_twice(members):
    members.start("round-robin evoq at-once 1")
    for _ in range(2):
        for game in members.running():
            if "Ada" not in (game.white.name, game.black.name):
                members.end(game)
        members.club.run()
        mails = members.club.after(days=8)
    return mails


def test_two_forfeits_in_a_row_lose_the_rest(club):
    members = Members(club, 4)
    assert "you forfeited two games in a row" in words("Ada", absent_twice(members))
    own = [each for each in members.json()["pairings"] if "Ada" in (each["white"], each["black"])]
    assert [(each["forfeit"], each["game"] is None) for each in own] == [(True, False)] * 2 + [(True, True)]
    members.play_out()
    assert members.table()[-1] == (4, "Ada", 0)


def test_a_game_between_two_forfeits_keeps_a_player_in(club):
    members = Members(club, 3)
    members.start("double-round-robin evoq at-once 1")
    for is_away in (True, False, True):
        while not members.running("Ada"):
            members.end(members.running()[0])
        (game,) = members.running("Ada")
        members.move(game, game.black.name == "Ada") if is_away else members.end(game)
        club.run()
        club.after(days=8 if is_away else 0)
    members.play_out()
    assert sum(each["forfeit"] for each in members.json()["pairings"]) == 2


def test_reopening_a_forfeit_lets_the_player_back_in(club):
    members = Members(club, 4)
    absent_twice(members)
    assert club.pbem("game", "reopen", 1).exit_code == 0
    assert "You are back in" in words("Ada", club.run())
    members.play_out()
    assert members.table()[:2] == [(1, "Bo", 2.5), (2, "Ada", 2)]


def test_a_forfeit_does_not_count_if_our_mail_never_arrived(club):
    members = Members(club, 3)
    mails = members.start("round-robin evoq at-once 1 clock 2d+1d/3d")
    (turn,) = [mail for mail in mails if mail.kind == "turn"]
    club.after(days=3)
    assert sum(points for _, _, points in members.table()) == 1
    club.deliver(bounce(turn, "5.7.1", "blocked by a blacklist"), envelope_sender="")
    assert (club.game().is_running, sum(points for _, _, points in members.table())) == (True, 0)


def test_leaving_resigns_begun_games_and_forfeits_the_others(club):
    members = Members(club, 4)
    members.start("round-robin evoq at-once 2")
    members.move(members.game_of("Ada", "Di"), 2)
    mails = members.send("Ada", "leave")
    ended = [each for each in members.records() if each.result != "*"]
    assert [(each.result, each.tags["Termination"]) for each in ended] == [
        ("0-1", "resignation"),
        ("0-1", "forfeit"),
    ]
    assert {row.game_id for row in club.rows("rating_changes")} == {1}
    assert "Ada has left the tournament" in words("Bo", mails)
    assert "You have left" in words("Ada", mails)
    assert members.table() == [(1, "Bo", 1), (1, "Cy", 1), (1, "Di", 1), (4, "Ada", 0)]
    assert "has started, so it takes no more players" in members.refused("Ada", "join 1")


def test_leaving_before_the_start_leaves_no_trace(club):
    members = Members(club, 3)
    members.open("round-robin evoq players 3", joining=["Ada", "Bo"])
    members.send("Ada", "leave 1")
    members.send("Cy", "join")
    assert (members.order(), members.json()["status"]) == (["Bo", "Cy"], "open")


def test_a_deleted_account_loses_its_games_and_its_name(club):
    members = Members(club, 3)
    members.start("round-robin evoq at-once 1")
    club.reply(*members.send("Bo", "delete account"), "yes")
    assert [(game.white.name, game.black.name) for game in members.running()] == [("Cy", "Ada")]
    members.play_out()
    assert members.table() == [(1, "Ada", 2), (2, "Cy", 1), (3, "anonymous", 0)]
    assert not [row for row in club.rows("outbox") if '"Bo"' in str(row.notice).replace("'", '"')]


def test_an_organiser_who_is_gone_leaves_nothing_waiting(club):
    members = Members(club, 1)
    members.open()
    members.send(ORGANISER, "tournament new round-robin evoq players 2 repeat named Monthly")
    mails = club.reply(*members.send(ORGANISER, "delete account"), "yes")
    assert "cancelled" in words("Ada", mails)
    assert not [row for row in club.rows("outbox") if ORGANISER in str(row.notice)]
    assert [(row.status, row.repeats) for row in club.rows("tournaments")] == [
        ("cancelled", False),
        ("open", False),
    ]


def test_at_the_end_date_running_games_are_drawn_after_a_weeks_warning(club):
    members = Members(club, 4)
    members.start("round-robin vocare clock none at-once 1 ends 2026-03-20")
    for game in members.running():
        members.move(game, 2)
    club.run()
    assert not [mail for mail in club.after(days=12) if not mail.fen]
    mails = club.after(hours=12)
    assert "That concerns game 1." in words("Ada", mails)
    assert '"tournament score 1 1 1-0"' in words(ORGANISER, mails)
    members.send(ORGANISER, "tournament score 1 1 0-1")
    club.after(days=6, hours=23)
    assert members.json()["status"] == "running"

    mails = club.after(hours=1)
    assert [(each.result, each.tags["Termination"]) for each in members.records()] == [
        ("0-1", "adjudication"),
        ("1/2-1/2", "adjudication"),
    ]
    assert {row.game_id for row in club.rows("rating_changes")} == {1}
    assert members.table() == [(1, "Di", 1), (2, "Bo", 0.5), (2, "Cy", 0.5), (4, "Ada", 0)]
    assert "reached its end date" in words("Bo", mails)
    assert "The winner is Di. You finished in place 2." in words("Bo", mails)


def test_downtime_in_the_last_week_puts_the_end_off(club):
    members = Members(club, 2)
    members.start("round-robin evoq clock none ends 2026-03-10")
    with club.database.write() as db:
        pauses.add(
            db, pauses.PauseCause.RELAY, None, club.now + timedelta(days=5), club.now + timedelta(days=8)
        )
    club.after(days=12)
    assert members.json()["status"] == "running"
    club.after(days=1)
    assert members.json()["status"] == "finished"


def test_it_ends_a_year_after_its_start_or_lapses_if_it_never_starts(club):
    members = Members(club, 2)
    members.open("round-robin evoq clock none")
    members.send(ORGANISER, "tournament new round-robin evoq named Never")
    club.after(days=100)
    members.send(ORGANISER, "tournament start 1")
    members.move(members.running()[0], 2)
    assert "never started" in words(ORGANISER, club.after(days=364))
    assert [members.json(number)["status"] for number in (1, 2)] == ["running", "cancelled"]
    club.after(days=2)
    assert members.json()["status"] == "finished"


@pytest.mark.parametrize(("option", "kind"), [("", "refused"), ("unrated", "receipt")])
def test_only_an_unrated_tournament_has_undo(club, option, kind):
    members = Members(club, 2)
    (turn,) = [mail for mail in members.start(f"round-robin evoq {option}") if mail.kind == "turn"]
    (receipt,) = to("Ada", club.reply(turn, "C@e3", From=turn.to))
    assert to("Ada", club.reply(receipt, "undo", From=turn.to))[0].kind == kind


def test_a_repeating_tournament_opens_the_next_as_it_starts(club):
    members = Members(club, 4)
    mails = members.open("round-robin evoq players 2 repeat at-once 2 ends 2026-03-31", joining=["Ada", "Bo"])
    assert '"join 2"' in words("Ada", mails)
    club.wait(days=1)
    members.send("Cy", "join")
    members.send("Di", "join 2")
    assert 'The next one is open: send "join 3".' in members.refused(ORGANISER, "join 1")
    _, second, third = club.rows("tournaments")
    assert (second.status, third.status, third.at_once, third.name) == ("running", "open", 2, "Spring Cup")
    assert second.ends_at - second.started_at == timedelta(days=31)


def test_a_vacation_stops_the_clock_of_a_game_that_starts_during_it(club):
    members = Members(club, 2)
    members.open()
    members.send("Ada", "vacation 20")
    members.send(ORGANISER, "tournament start 1")
    club.after(days=25)
    assert members.running()


def test_a_correction_changes_a_finished_table_and_everyone_hears(club):
    members = Members(club, 3)
    members.start()
    members.play_out()
    club.run()
    game_id = next(each["game"] for each in members.json()["pairings"] if each["round"] == 2)
    mails = members.send(ORGANISER, f"tournament score 1 {game_id} 0-1")
    assert (members.json()["status"], members.order()) == ("finished", ["Bo", "Ada", "Cy"])
    assert "has changed, so here is its final table again. The winner is Bo." in words("Cy", mails)

    club.after(days=400)
    assert club.pbem("game", "reopen", game_id).exit_code == 0
    club.after(days=1)
    assert (members.json()["status"], len(members.running())) == ("running", 1)
    assert club.pbem("game", "cancel", game_id).exit_code == 0
    assert (members.json()["status"], members.table()[:2]) == ("finished", [(1, "Ada", 1), (1, "Bo", 1)])


def test_cancelling_ends_the_running_games_and_keeps_the_others(club):
    members = Members(club, 5)
    members.start()
    members.beat("Ada", "Bo")
    mails = members.send(ORGANISER, "tournament cancel")
    assert Counter(each.tags["Termination"] for each in members.records()) == {
        "cancelled": 9,
        "resignation": 1,
    }
    assert members.json()["status"] == "cancelled"
    assert {row.kind for row in club.rows("jobs")} <= {"review"}
    assert "as it is cancelled" in words("Ed", mails)


def test_a_large_start_lets_other_players_moves_go_first(club):
    club.start()
    members = Members(club, 0)
    for name in NAMES[2:14]:
        club.pbem("player", "add", address(name))
    club.pbem("tournament", "new", "round-robin", "evoq", "named", "Open")
    club.pbem("tournament", "join", 1, *map(address, NAMES[2:14]))
    club.run()
    club.pbem("tournament", "start", 1)
    assert len(members.running()) < 1 + 24  # a job starts the rest, between other transactions
    members.act(club.game(), club.game().white, playing.play_turn, "C@e3")
    club.outbox_worker.send_next()
    assert club.sent[-1].headers["X-PBEM-Game"] == "1"
    club.run()
    assert len(members.running()) == 1 + 24
