"""Reviews and hints as players meet them: the job, the mail, the page, the record and the command."""

import io
import os
import subprocess
import sys
import threading
from functools import cache, reduce

import pytest
from playwright.sync_api import expect

import notation
from notation.engine.review import Grade, Mark, Review
from notation.engine.tasks import ReviewTask
from pbem.features.bot import actions as bot_actions
from pbem.features.bot.thinking import Thinker
from pbem.features.exercises import solving
from pbem.features.reviews import actions
from pbem.features.reviews.actions import Reviewer
from pbem.play.jobs import JOBS, JobError
from tests.support.browsing import follow, links, text_of
from tests.support.chromium import PHONE, assert_fits_and_passes_axe
from tests.support.club import kinds
from tests.support.mailapp import ADA, CY, bounce, reply, write
from tests.support.setup import SETUP
from tests.support.tournaments import Members

sqlite_only = pytest.mark.sqlite_only
# Black allows a win in one, White misses it, and Black allows it again.
TURNS = ["C@e1", "Sd8xe1=G", "Sf1xe1", "U@f7", "C@f2", "C@d7", "Boost,Se1xe8"]
WON = reduce(lambda position, turn: position.step(turn)[1], TURNS[:4], notation.position("evoq"))
BLANK = Review([0], [])  # where only the job is tested
ALLOWED = "This lets White win in one with Boost,Se1xe8."
MISSED = "White could have won in one with Boost,Se1xe8."


@cache
def think(game):
    return game.run()


def run_reviews(club, think=think):
    reviewer = Reviewer(club.database, club.clock, think)
    while reviewer.run_next():
        pass
    return club.run()


def finish(club):
    return club.play(club.start(), *TURNS)


def read(text):
    return list(notation.read(io.BytesIO(text.encode())))


def marked(text):
    """The first turn of the better line, by the ply of each turn with a glyph."""
    (record,) = read(text)
    steps = enumerate(record.steps(), 1)
    return {ply: str(step.variations[-1].turns[0]) for ply, step in steps if step.glyphs and step.variations}


def boards(mail):
    return mail.text.count("The board before")


# The job


def test_a_game_that_ends_is_reviewed_by_a_job_that_no_other_worker_waits_for(club):
    finish(club)
    assert (club.bot.run_next(), club.timers.run_next(), club.rows("reviews")) == (False, False, [])

    def think_while_mail_comes(game):
        assert kinds(club.deliver(write(CY, "help"))) == ["info"]
        return think(game)

    assert run_reviews(club, think_while_mail_comes) == []
    assert (len(club.rows("reviews")), "review" in (job.kind for job in club.rows("jobs"))) == (1, False)


def test_games_that_ended_before_there_were_reviews_are_caught_up_newest_first(club):
    finish(club)
    club.reply(club.play(club.start(), *TURNS[:2])[0], "resign")
    club.start()
    with club.database.write() as db:
        db.execute(JOBS.delete())
    lengths = []
    run_reviews(club, lambda game: lengths.append(len(game.turns)) or BLANK)
    assert lengths == [2, 7]


@sqlite_only
def test_a_cancelled_game_has_no_review(club):
    ada, _ = club.reply(club.start()[0], "resign")
    assert (run_reviews(club), club.rows("reviews")) == ([], [])
    assert "has no review" in club.reply(ada, "review")[0].text
    assert club.site.get("/games/1.pgn?review=yes").status_code == 400


def time_out(club):
    """Returns the mail that called for the turn which never came."""
    call = next(
        mail for mail in club.play(club.start("evoq white clock 1d+0d/1d"), *TURNS[:4]) if mail.kind == "turn"
    )
    assert kinds(club.after(days=1, hours=1)) == ["finished", "finished"]
    return call


@pytest.mark.parametrize("while_thinking", [False, True])
def test_the_review_of_a_game_that_is_reopened_is_dropped(club, while_thinking):
    call = time_out(club)

    def reopen():
        if while_thinking:
            club.deliver(bounce(call, "5.7.1", "blocked"), envelope_sender="")
        else:
            club.pbem("game", "reopen", 1)
        assert club.game().is_running

    run_reviews(club, lambda _: (while_thinking and reopen()) or BLANK)
    if not while_thinking:
        assert len(club.rows("reviews")) == 1
        reopen()
    assert (club.rows("reviews"), "Review" in text_of(club.site.get("/games/1"))) == ([], False)


def test_a_corrected_game_is_reviewed_anew_and_one_that_is_cancelled_loses_its_review(club):
    ada, _ = club.reply(club.play(club.start(), *TURNS[:2])[0], "resign")
    club.reply(ada, "review")
    club.pbem("game", "decide", 1, "1-0")
    club.run()
    assert ["no mistake" in mail.text for mail in run_reviews(club, lambda _: BLANK)] == [True]
    club.pbem("game", "cancel", 1)
    run_reviews(club)
    assert club.rows("reviews") == []


@sqlite_only
def test_a_review_that_crashes_is_listed_and_tried_again(club):
    finish(club)

    def crash(_):
        raise JobError("The review ended with status 9.")

    run_reviews(club, crash)
    assert "review-1" in club.pbem("jobs", "list").output
    club.wait(minutes=1)
    run_reviews(club)
    assert len(club.rows("reviews")) == 1


def test_the_subprocess_has_a_lower_priority_than_the_bot_and_gives_the_same_review(monkeypatch):
    game, priorities = ReviewTask("evoq", WON.fen(), ("Boost,Se1xe8",)), []

    def lower(which, pid, priority, lower=os.setpriority):
        lower(which, pid, priority)
        priorities.append(os.getpriority(which, pid))

    monkeypatch.setattr(os, "setpriority", lower)
    assert (actions.thinker(600).think(game), priorities) == (think(game), [min(19, os.nice(0) + 15)])


def test_a_subprocess_that_fails_or_hangs_says_so_and_one_that_is_stopped_does_not():
    game = ReviewTask("evoq", notation.position("evoq").fen(), ("nonsense",))
    with pytest.raises(JobError, match="status 1"):
        actions.thinker(600).think(game)
    with pytest.raises(JobError, match="more than 0 seconds"):
        actions.thinker(0).think(game)
    process = actions.thinker(600)
    process.stop()
    with pytest.raises(SystemExit):
        process.think(game)


def test_a_real_server_sends_a_review(launch, relay):
    server = launch("pbem", "serve", PBEM_RELAY=relay.url)
    server.send(write(ADA, f"challenge bot evoq white from {WON.fen()}"))
    for text in ("yes", TURNS[-1]):
        server.send(reply(relay.take(1)[0], text))
    server.send(reply(relay.take(1)[0], "review"))
    (answer,) = relay.take(1)
    assert "turning point" in (relay.take(1)[0] if "not ready" in answer.text else answer).text


# By mail


def test_review_in_reply_sends_three_turning_points_as_boards(club):
    ada, _ = finish(club)
    assert "https://example.org/games/1#review" in ada.text
    run_reviews(club)
    (answer,) = club.reply(ada, "review")
    pictures = [part for part in answer.message.walk() if part.get_content_maintype() == "image"]
    assert (answer.kind, boards(answer), len(pictures) >= 3) == ("info", 3, True)
    assert "The board before White played 3. C@f2??" in answer.text
    assert (ALLOWED in answer.text, MISSED in answer.text) == (True, True)


def test_a_review_that_is_not_ready_follows_once_to_each_who_asked(club):
    ada, _ = finish(club)
    for answer in (*club.reply(ada, "review"), *club.reply(ada, "review"), *club.command(CY, "review 1")):
        assert ("not ready yet" in answer.text, boards(answer)) == (True, 0)
    sent = run_reviews(club)
    assert [(mail.to, boards(mail)) for mail in sent] == [("ada@example.com", 3), ("cy@example.org", 3)]
    assert club.rows("opinion_requests") == []


@sqlite_only
def test_a_watcher_may_reply_review(club):
    mails = club.play(club.start(), *TURNS[:-1])
    club.command(CY, "watch 1")
    *_, cy = club.reply(next(mail for mail in mails if mail.kind == "turn"), TURNS[-1])
    run_reviews(club)
    assert boards(club.reply(cy, "review")[0]) == 3


# Running games


@sqlite_only
def test_a_running_game_between_people_is_evaluated_by_no_route(club):
    ada, bo = club.play(club.start(), *TURNS[:4])
    for mail, text in ((ada, "hint"), (bo, "hint"), (ada, "review"), (ada, "game 1: hint")):
        (answer,) = club.reply(mail, text)
        assert (answer.kind, "running game between people" in answer.text) == ("refused", True)
    assert (club.bot.run_next(), run_reviews(club), club.rows("reviews")) == (False, [], [])
    refused = club.site.get("/games/1.pgn?review=yes")
    assert (refused.status_code, "running game between people" in text_of(refused)) == (400, True)
    assert "review" not in text_of(club.site.get("/games/1")).lower()
    record = club.site.get("/games/1.pgn").text
    printed = club.pbem("review", "-", stdin=record)
    assert (printed.stdout, "is not judged" in printed.stderr) == (record, True)


@sqlite_only
def test_nor_is_it_searched_for_puzzles_until_it_ends(club):
    fen = next(each.fen for each in solving.puzzles_of("evoq") if " w " in each.fen)
    ada, _ = club.start(f"evoq white from {fen}")
    mined = club.pbem("puzzles", "-", stdin=club.site.get("/games/1.pgn").text)
    assert (mined.stdout, "is not judged" in mined.stderr) == ("", True)
    club.reply(club.play([ada], str(next(club.game().position.legal_turns())))[0], "resign")
    assert fen in club.pbem("puzzles", "-", stdin=club.site.get("/games/1.pgn").text).stdout


def test_nor_is_a_copy_that_somebody_else_makes(club):
    club.play(club.start(), *TURNS[:6])
    (copy,) = club.command(CY, f"challenge bot evoq white from {club.game().position.repetition_key()} 1")
    assert "The same position stands in game 1" in club.reply(copy, "hint", From=CY)[0].text


@sqlite_only
def test_nor_is_a_copy_of_its_position_in_a_game_against_the_bot(club):
    ada, _ = club.play(club.start(), *TURNS[:4])
    (copy,) = club.command(ADA, f"challenge bot evoq white from {club.game().fen}")
    assert "The same position stands in game 1" in club.reply(copy, "hint")[0].text
    club.reply(copy, "C@f2\nresign")
    assert (run_reviews(club), club.rows("reviews")) == ([], [])
    assert club.site.get("/games/2.pgn?review=yes").status_code == 400
    club.reply(ada, "Ud1-d2")
    club.wait(hours=7)
    run_reviews(club, lambda _: BLANK)
    assert [row.game_id for row in club.rows("reviews")] == [2]


def test_a_hint_against_the_bot_is_thought_of_in_a_job_and_plays_nothing(club):
    club.start()  # at the same position, which is no copy
    (mail,) = club.command(ADA, "challenge bot evoq white level 1")
    assert club.reply(mail, "hint") == []
    asked = []
    assert bot_actions.runner(
        club.database, SETUP, club.clock, think=lambda each: asked.append(each) or "C@e3"
    ).run_next()
    (hint,) = club.run()
    assert ("opinion C@e3 is your best turn" in hint.text, asked[0].level, club.turns(2)) == (True, 3, [])
    assert (kinds(club.reply(hint, "C@e3") + club.after(minutes=1)), club.turns(2)) == (["receipt"], ["C@e3"])


@sqlite_only
def test_a_hint_states_a_win_in_one_as_a_fact(club):
    club.reply(club.command(ADA, f"challenge bot evoq white from {WON.fen()}")[0], "hint")
    assert club.bot.run_next()
    assert "You can win in one with Boost,Se1xe8." in club.run()[0].text


@sqlite_only
def test_a_hint_for_a_position_that_has_passed_is_not_sent(club):
    (mail,) = club.command(ADA, "challenge bot evoq white level 1")
    club.reply(mail, "hint")

    def think_too_long(problem):
        (receipt,) = club.reply(mail, "C@e3\nhint") + club.after(minutes=1)
        assert (receipt.kind, "once the bot has answered" in receipt.text) == ("receipt", True)
        return problem.run()

    assert bot_actions.runner(club.database, SETUP, club.clock, think=think_too_long).run_next()
    assert (club.run(), club.turns()) == ([], ["C@e3"])


# On the site


@sqlite_only
def test_the_page_has_the_graph_the_marks_and_better_lines_to_step_through(club):
    finish(club)
    waiting = club.site.get("/games/1")
    assert ("not ready yet" in text_of(waiting), "review.css" in waiting.text) == (True, False)
    run_reviews(club)
    page = club.site.get("/games/1")
    assert ('<section id="review"' in page.text, page.text.count("<circle cx=") >= 3) == (True, True)
    assert all(words in text_of(page) for words in (ALLOWED, MISSED, "U@f7??"))
    better = follow(club.site, page, "Show Boost,Se1xe8")
    assert "It was not played." in text_of(better)
    assert club.site.get(links(better)["SVG"]).status_code == 200
    assert "White is winning here" in text_of(club.site.get("/games/1?ply=4"))


@sqlite_only
def test_the_page_names_the_turning_point_and_shows_few_of_a_stored_reviews_many_marks(club):
    finish(club)
    (record,) = read(club.site.get("/games/1.pgn").text)
    marks = [
        Mark(ply, step.before.side, step.before.fen(), turn, Grade.MISTAKE, 40 - ply, [turn], turn)
        for ply, (step, turn) in enumerate(zip(record.steps(), TURNS, strict=True), 1)
    ]
    run_reviews(club, lambda _: Review([0] * 6 + [60, 100], marks))
    page = club.site.get("/games/1")
    assert "the turning point was Black's 3... C@d7?" in text_of(page)
    assert (page.text.count('#board">Show '), text_of(page).count("Turning point")) == (5, 1)
    assert list(marked(club.site.get("/games/1.pgn?review=yes").text)) == [1, 2, 3, 4, 6]
    told = club.site.get("/games/1?ply=6").text.partition('id="told"')[2].partition("</div>")[0]
    assert "This is the turning point" in told


@sqlite_only
def test_the_reviewed_record_has_glyphs_and_variations_and_the_plain_one_does_not_change(club):
    finish(club)
    plain = club.site.get("/games/1.pgn").text
    early = club.site.get("/games/1.pgn?review=yes").text  # before the job, so it is made at once
    run_reviews(club)
    assert club.site.get("/games/1.pgn?review=yes").text == early
    assert (marked(early).keys() >= {4, 5, 6}, marked(early)[5]) == (True, "Boost,Se1xe8")
    assert club.site.get("/games/1.pgn").text == club.site.get("/games/1.pgn?review=no").text == plain
    assert club.pbem("review", "-", stdin=plain).stdout == early


@sqlite_only
def test_a_second_review_on_request_is_turned_away_while_one_is_made(club, monkeypatch):
    club.reply(club.play(club.start(), *TURNS[:2])[0], "resign")
    answers = []

    def review(_, game):
        asking = threading.Thread(target=lambda: answers.append(club.site.get("/games/1.pgn?review=yes")))
        asking.start()
        asking.join()
        return BLANK

    monkeypatch.setattr(Thinker, "think", review)
    assert club.site.get("/games/1.pgn?review=yes").status_code == 200
    assert [(each.status_code, each.headers["Retry-After"]) for each in answers] == [(503, "10")]


@sqlite_only
def test_an_imported_game_is_reviewed_on_request_unless_it_has_no_result(club, monkeypatch):
    monkeypatch.setattr(Thinker, "think", lambda _, game: think(game))
    head = '[White "Ada"]\n[Black "Bo"]\n[Variant "EVOQ!"]\n\n'
    club.pbem("import", "-", stdin=f"{head}{' '.join(TURNS)} 1-0\n\n{head}{' '.join(TURNS[:5])} *\n")
    reviewed = follow(club.site, club.site.get("/games/1"), "PGN with the review")
    assert marked(reviewed.text)[5] == "Boost,Se1xe8"
    assert club.site.get("/games/2.pgn?review=yes").status_code == 400
    assert (run_reviews(club), club.rows("reviews")) == ([], [])


@sqlite_only
def test_a_tournaments_game_links_to_it(club):
    Members(club, 3).start()
    assert "/tournaments/1" in links(club.site.get("/games/1")).values()


@sqlite_only
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_review_in_a_browser_on_a_phone(club, open_site, scheme):
    mails = club.play(club.start(), *TURNS[:-2])
    page = open_site(club, viewport=PHONE, color_scheme=scheme)
    page.goto("/games/1?ply=3")
    expect(page.locator("#standing")).to_contain_text("Bo (Black) is to move.")
    club.play(mails, *TURNS[-2:])
    page.get_by_label("Start", exact=True).click()
    expect(page.locator("#standing")).to_contain_text("Ada (White) won")
    expect(page.locator("#deadline")).to_be_empty()
    run_reviews(club)
    page.get_by_label("End", exact=True).click()
    page.locator(".graph .blunder", has_text="3. C@f2").click()
    expect(page.locator("#told")).to_contain_text(MISSED)
    assert_fits_and_passes_axe(page)
    page.get_by_role("link", name="Show Boost,Se1xe8").click()
    expect(page.get_by_text("This line was not played")).to_be_in_viewport(ratio=1)
    expect(page.locator("#board")).to_be_in_viewport()
    assert_fits_and_passes_axe(page)
    page.locator("#board").evaluate("board => scrollBy(0, board.getBoundingClientRect().top + 100)")
    expect(page.get_by_text("This line was not played")).to_be_in_viewport(ratio=1)
    page.get_by_role("link", name="Return to the game").click()
    expect(page.locator("#told")).to_contain_text(MISSED)
    expect(page.locator(".unplayed")).to_have_count(0)


@sqlite_only
def test_the_page_of_a_running_game_gives_the_turn_and_the_deadline(club):
    club.play(club.start("evoq white clock 3d+0d/3d"), *TURNS[:3])
    text = text_of(club.site.get("/games/1"))
    assert ("Bo (Black) is to move." in text, "The deadline is Wed, Mar 4, 2026" in text) == (True, True)


@sqlite_only
@pytest.mark.parametrize("query", ["ply=99", "ply=-1", "ply=x", "line=3", "side=up"])
def test_a_bad_place_keeps_the_page_and_says_what_is_wrong(club, query):
    club.play(club.start(), *TURNS[:2])
    page = club.site.get(f"/games/1?{query}")
    assert (page.status_code, 'id="board"' in page.text) == (400, True)
    assert f"{query.partition('=')[0]} must be" in text_of(page)


# The command


@sqlite_only
def test_the_command_keeps_a_records_own_notes_adds_none_twice_and_reports_bad_games(club):
    own = f'[Variant "EVOQ!"]\n\n{" ".join(TURNS[:5])} {{mine}} (U@e3) *\n\n'
    printed = club.pbem("review", "-", stdin=own + '[Variant "EVOQ!"]\n\nC@e9 *\n')
    step = list(read(printed.stdout)[0].steps())[4]
    assert (printed.exit_code, "game 2" in printed.stderr) == (1, True)
    assert (step.glyphs, step.comments) == ([4], ["mine", MISSED])
    assert [str(line.turns[0]) for line in step.variations] == ["U@e3", "Boost,Se1xe8"]
    assert club.pbem("review", "-", stdin=printed.stdout).stdout == printed.stdout


def test_the_command_shows_a_progress_bar_on_a_terminal_and_makes_no_database(tmp_path):
    (tmp_path / "game.pgn").write_text(
        f'[White "Ada"]\n[Black "Bo"]\n[Variant "EVOQ!"]\n\n{" ".join(TURNS)} 1-0\n'
    )
    screen, terminal = os.openpty()
    environment = os.environ | {"TERM": "xterm"}
    command = [sys.executable, "-m", "pbem", "review", "game.pgn"]
    printed = subprocess.run(
        command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, stderr=terminal, check=True
    )
    shown = os.read(screen, 4096).decode(errors="replace")
    os.close(screen)
    os.close(terminal)
    assert ("Ada vs Bo" in shown, "%" in shown, 5 in marked(printed.stdout.decode())) == (True, True, True)
    assert [file.name for file in tmp_path.iterdir()] == ["game.pgn"]
