"""Puzzles and lessons by mail."""

import re
from contextlib import closing

import pytest

import notation
from notation.engine.proofs import Prover
from notation.registry import COURSES
from pbem.db import Database
from pbem.features.exercises import solving
from pbem.features.exercises.solving import Exercise
from tests.support.club import kinds
from tests.support.mailapp import ADA, BO, reply

no_sql = pytest.mark.sqlite_only
IN_WORDS = {
    "evoq": [
        "I'll move my siren to f4",
        "evoke a cerberus on d2 please",
        "unicorn to e9",
        "Siren b4 takes e5",
        "d1 fuse e5",
        "cast fly and boost, then cerberus takes e6",
        "siren takes the unicorn",
        "e4 takes f5, return the unicorn",
        "Pegasus captures the elf!",
    ],
    "vocare": [
        "knight c1 to d2, then d3",
        "judge b2 move c3, attack d4, attack c4",
        "e3 merge d2",
        "knight c2 build c1, remove b2",
        "c2 build b2",
        "summon a1, a2 and b1",
        "judge d3 move e4, attack f5, attack f5",
        "judge c3 move d4, attack e5, attack c5",
    ],
}


def ask(club, text, sender=ADA):
    (mail,) = club.command(sender, text)
    return mail


def say(club, mail, text):
    """The one answer to a reply. That which starts a game may wait for the bot's first turn."""
    (answer,) = club.reply(mail, text) or (club.bot.run_next() and club.run())
    return answer


def board(name, mail):
    return notation.position(name, mail.fen)


def a_wrong_turn(name, number):
    exercise = Exercise.of_puzzle(name, number)
    return next(turn for turn in exercise.position.legal_turns() if str(turn) != exercise.solution[0])


@pytest.mark.parametrize("name", notation.GAMES)
def test_a_newcomer_finishes_a_course_in_one_sitting_and_gets_a_game(club, name):
    mail = ask(club, f"learn {name}")
    for lesson, words in zip(COURSES[name].lessons, IN_WORDS[name], strict=True):
        assert (mail.kind, mail.fen) == ("puzzle", lesson.fen)
        assert all(text in mail.text for text in (*lesson.rules, lesson.task, lesson.writing))
        position = board(name, mail)
        wrong = next(turn for turn in position.legal_turns() if not lesson.goal(position.play(turn)))
        missed = say(club, mail, str(wrong))
        assert (missed.kind, missed.fen, lesson.miss in missed.text) == ("puzzle", lesson.fen, True)
        hinted = say(club, missed, "hint")
        assert lesson.hint in hinted.text
        mail = say(club, hinted, words)
    game = club.game()
    assert (game.variant, game.level, game.clock, game.white.name) == (name, 1, None, "Ada")
    assert (mail.headers["X-PBEM-Game"], "that was the last lesson" in mail.text) == ("1", True)

    again = say(club, hinted, lesson.answer)
    assert (club.game(2), f"challenge bot {name}" in again.text) == (None, True)
    assert say(club, again, f"learn {name}").fen == COURSES[name].lessons[0].fen


@no_sql
@pytest.mark.parametrize("name", notation.GAMES)
def test_the_wordings_that_lessons_show_are_understood_as_their_notation(club, name):
    mail, compared = ask(club, f"learn {name}"), 0
    for number, lesson in enumerate(COURSES[name].lessons, 1):
        if match := re.search(r'as in (\S+?),? or (?:write )?"(.*)"', lesson.writing):
            try:
                notation.position(name, lesson.fen).parse(match[1])
            except notation.IllegalTurnError:  # it is of another board
                continue
            shown = say(club, mail, f"learn {name} {number}")
            assert f"You played {match[1]}." in say(club, shown, match[2]).text
            compared += 1
    assert compared >= 3


def test_a_course_goes_on_where_it_was_left(club):
    lessons = COURSES["evoq"].lessons
    first = ask(club, "learn evoq")
    say(club, first, lessons[0].answer)
    assert ask(club, "learn EVOQ!").fen == lessons[1].fen
    assert ask(club, "learn evoq", BO).fen == lessons[0].fen
    assert '"learn 2" to skip' in " ".join(first.text.split())
    assert say(club, first, "learn 5").fen == lessons[4].fen
    assert "numbered from 1 to 9" in say(club, first, "learn evoq 10").text
    assert "Command: puzzle vocare" in say(club, first, "puzzle vocar").text


@no_sql
@pytest.mark.parametrize(("name", "number"), [("evoq", 1), ("evoq", 43), ("vocare", 1), ("vocare", 43)])
def test_the_server_defends_until_the_puzzle_is_solved(club, name, number):
    puzzle, mail = solving.puzzles_of(name)[number - 1], ask(club, f"puzzle {name} {number}")
    position = board(name, mail)
    assert (mail.kind, mail.fen, mail.headers["X-PBEM-Game"]) == ("puzzle", puzzle.fen, None)
    assert "image/png" in [part.get_content_type() for part in mail.message.walk()]
    assert not re.search(rf"(?<![\w,]){re.escape(puzzle.solution[0])}", mail.text)
    for left in range(puzzle.length, 0, -1):
        *_, turn = Prover(name, 10**6).winning_turns(position, left)  # not always the solution's
        mail, position = say(club, mail, str(turn)), position.play(turn)
        if left > 1:
            position = position.step(re.search(r"answers (\S+)\.", mail.text)[1])[1]
        assert (mail.kind, mail.fen) == ("puzzle", position.fen())
    assert position.outcome()
    assert "You have won" in mail.text
    assert "solved already" in say(club, mail, puzzle.solution[0]).text
    assert say(club, mail, "yes").fen == solving.puzzles_of(name)[number == 1].fen


def test_any_turn_that_still_wins_in_time_is_right():
    others = 0
    for number in range(43, len(solving.puzzles_of("evoq")) + 1):
        exercise = Exercise.of_puzzle("evoq", number)
        exercise = exercise.after(exercise.judge(exercise.position.parse(exercise.solution[0])))
        for turn in Prover("evoq", 10**6).winning_turns(exercise.position, 2):
            after = exercise.after(exercise.judge(turn))
            last = after.position.parse(after.rest_of_solution[0])
            assert after.after(after.judge(last)).is_solved
            others += str(turn) != exercise.solution[2]
    assert others


@no_sql
def test_wrong_and_illegal_answers_are_explained_and_can_be_tried_again(club):
    first, wrong = ask(club, "puzzle evoq"), a_wrong_turn("evoq", 1)
    mail = say(club, first, str(wrong))
    assert (mail.kind, mail.fen) == ("puzzle", first.fen)
    escape = re.search(r"(?:holds out with|answers) (\S+?)(?:\.| and wins)", mail.text)[1]
    assert Prover("evoq", 1000).win(board("evoq", first).play(wrong).step(escape)[1], 1) is None
    for text, reason in (("D@a1", "is not legal"), ("draw", "is for games"), ("moves z9", "z9")):
        mail = say(club, mail, text)
        assert (mail.kind, mail.fen, reason in mail.text) == ("refused", first.fen, True)
    for text, told in (("hmm, a hard one", "no turn"), ("moves", "legal turns"), ("help", "- hint")):
        mail = say(club, mail, text)
        assert (mail.fen, told in mail.text) == (first.fen, True)
    solution = solving.puzzles_of("evoq")[0].solution
    assert f"answers {solution[1]}." in say(club, mail, solution[0]).text
    assert f"answers {solution[1]}." in say(club, first, solution[0]).text


@no_sql
def test_an_unclear_answer_is_asked_about(club):
    lessons = COURSES["evoq"].lessons
    first = ask(club, "learn evoq")
    asked = say(club, first, "Uf1-f4")
    assert 'To try Sf1-f4, reply "yes"' in asked.text
    assert say(club, asked, "yes").fen == lessons[1].fen
    asked = say(club, first, "Ud1-d3 or Sf1-f4, I think")
    assert (asked.fen, "You played" in asked.text) == (first.fen, False)


@no_sql
def test_the_one_turn_that_a_reply_may_mean_is_tried_at_once(club):
    first, (turn, defence, last) = ask(club, "puzzle evoq"), solving.puzzles_of("evoq")[0].solution
    for text in (f"Hi!\n\nI think the answer is {turn}.", f"Is it {turn}?", f"1. {turn}!"):
        assert f"answers {defence}." in say(club, first, text).text, text
    for text in (f"{turn} {defence} {last}", f"1. {turn} {defence} 2. {last}", f"{turn} then {last}"):
        assert f"answers {defence}." in say(club, say(club, first, text), "yes").text, text


@no_sql
def test_each_hint_gives_more_away(club):
    solution, first = solving.puzzles_of("evoq")[0].solution, ask(club, "puzzle evoq")
    mail, tile = first, re.search(r"[a-i]\d", solution[0])[0]
    for told in (f"Look at {tile}.", f"Play {solution[0]}.", ", ".join(solution), ", ".join(solution)):
        mail = say(club, mail, "hint")
        assert (mail.kind, mail.fen, told in mail.text) == ("puzzle", first.fen, True)
    assert "The solution" not in say(club, mail, solution[0]).text
    assert ", ".join(solution) in say(club, first, "resign").text


def test_no_puzzle_comes_twice_until_all_have_come(club, monkeypatch):
    few = solving.puzzles_of("vocare")[:3]
    monkeypatch.setattr(solving, "puzzles_of", lambda name: few)
    mails = [ask(club, "puzzle vocare 2")]
    for _ in range(4):
        mails.append(say(club, mails[-1], "puzzle"))
    assert [mail.fen for mail in mails] == [few[at].fen for at in (1, 0, 2, 1, 0)]
    assert ["begin again" in mail.text for mail in mails] == [False, False, False, True, True]
    assert ask(club, "puzzle vocare", BO).fen == few[0].fen


@no_sql
def test_a_reply_to_an_exercise_never_touches_a_game(club):
    """The first lesson is at the set-up, so its turns are legal in the game too."""
    turn_mail = next(mail for mail in club.start() if mail.kind == "turn")
    lesson = say(club, turn_mail, "learn")
    before = club.state(), club.rows("conditions"), club.rows("requests")
    for text in (
        *("Ud1-d3", "Sf1-f4", "resign", "I resign", "draw", "undo", "say hello", "Good luck!", "accept"),
        *("game 1: Ud1-d3", "resign 1", "In game 1 I play unicorn to d3", "if Sd8-d6 then Ud1-d3"),
        "name Zed\nUd1-d3",
    ):
        answer = say(club, lesson, text)
        assert (answer.to, answer.headers["X-PBEM-Game"], bool(answer.fen)) == (lesson.to, None, True), text
        assert say(club, answer, "yes").headers["X-PBEM-Game"] is None
    assert (club.state(), club.rows("conditions"), club.rows("requests")) == before
    assert say(club, lesson, "status 1").headers["X-PBEM-Game"] == "1"

    mails = club.reply(turn_mail, "C@e3\npuzzle evoq")
    assert sorted(kinds(mails)) == ["puzzle", "receipt", "turn"]
    assert not any(key.game_id and key.topic for key in club.rows("keys"))


@no_sql
def test_an_invited_newcomer_can_learn_first_and_accept_afterwards(club):
    invite = club.invite("vocare")
    assert say(club, invite, "learn").fen == COURSES["vocare"].lessons[0].fen
    assert "turn" in kinds(club.reply(invite, "accept"))


@no_sql
def test_a_long_run_of_different_answers_is_not_taken_for_a_loop(club):
    mail = ask(club, "learn evoq")
    for turn in list(board("evoq", mail).legal_turns())[:53]:
        club.store(reply(mail, str(turn), quote=False))
        club.worker.handle_next()
    assert [row.notice["kind"] for row in club.rows("outbox")].count("puzzle") == 54


@no_sql
def test_no_proof_runs_while_the_database_is_locked(club, monkeypatch):
    mail, proved = ask(club, "puzzle evoq 43"), []

    def prove(position, turn, turns_left, real=solving._proved):
        with other.write():  # which fails if the worker holds the lock
            proved.append(turn)
        return real(position, turn, turns_left)

    other = Database(club.settings.database, busy_seconds=0.05)
    monkeypatch.setattr(solving, "_proved", prove)
    with closing(other):
        assert "try again" in say(club, mail, str(a_wrong_turn("evoq", 43))).text
    assert proved == [a_wrong_turn("evoq", 43)]


def test_deleting_an_account_forgets_its_exercises(club):
    mail = ask(club, "puzzle evoq")
    club.reply(say(club, mail, "delete account"), "yes")
    assert club.rows("exercises") == []


@no_sql
def test_a_signature_is_no_command(club):
    (question,) = club.reply(club.start()[0], "C@e3\n\nAda\nPuzzle Club of Leeds\nLearn more")
    assert kinds(club.reply(question, "yes")) == ["receipt", "turn"]
