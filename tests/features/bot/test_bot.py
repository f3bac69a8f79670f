"""Games against the bot."""

import pytest

from pbem.features.bot import actions as bot_actions
from tests.support.club import kinds
from tests.support.mailapp import ADA, reply, write
from tests.support.setup import SETUP


def bots_answer(club):
    assert club.bot.run_next()
    (mail,) = club.run()
    return mail


def test_a_game_starts_at_once_and_is_played_to_its_end_unrated(club):
    assert club.command(ADA, "challenge bot evoq black") == []
    while (mail := bots_answer(club)).kind == "turn":
        assert "bot (White, level 2)" in mail.text
        assert club.reply(mail, str(next(club.game().position.legal_turns()))) == []
    assert (club.game().result, club.rows("ratings"), club.bot.run_next()) == ("1-0", [], False)
    assert b'[WhiteType "program"]' in mail.record()


def test_mail_is_handled_while_the_bot_thinks_and_can_make_its_thought_moot(club):
    (mail,) = club.command(ADA, "challenge bot evoq white level 1")
    club.reply(mail, "C@e3")

    def think(problem):
        receipt, undone = club.reply(mail, "undo")
        assert "You played C@e3." in receipt.text and "bot let Ada take back C@e3." in undone.text
        return problem.run()

    assert bot_actions.runner(club.database, SETUP, club.clock, think=think).run_next()
    assert (club.turns(), club.run()) == ([], [])


def test_the_bot_declines_a_draw_and_meets_conditional_lines(club):
    (mail,) = club.command(ADA, "challenge bot evoq white")
    club.reply(mail, "C@e3\ndraw\nif C@e7 then Ud1-d3")
    assert bot_actions.runner(club.database, SETUP, club.clock, think=lambda _: "C@e7").run_next()
    assert (kinds(club.run()), len(club.turns())) == ([], 3)
    mail = bots_answer(club)
    assert mail.kind == "turn"
    assert all(each in " ".join(mail.text.split()) for each in ("declines the draw", "You played Ud1-d3."))


def test_the_limits(club):
    for text in ("challenge bot evoq level 4", "challenge bo@example.net evoq level 1", "seek evoq level 1"):
        assert kinds(club.deliver(write(ADA, text))) == ["refused"]
    mails = club.command(ADA, "\n".join(f"challenge bot evoq clock {days}d+0d/20d" for days in range(1, 11)))
    assert "10 games against the computer" in club.reply(mails[0], "challenge bot vocare")[0].text


def test_a_real_server_thinks_in_a_subprocess(launch, relay):
    server = launch("pbem", "serve", PBEM_RELAY=relay.url)
    server.send(write(ADA, "challenge bot evoq black level 1"))
    server.send(reply(relay.take(1)[0], "yes"))
    assert kinds(relay.take(1)) == ["turn"]


@pytest.mark.parametrize(
    ("text", "level"),
    [
        ("Well, that was quick! Can we play again, on an easier level?", 1),
        ("Level 3 please", 3),
        ("もっと強くしてください", 3),
        ("Can we play again?", 2),
    ],
)
def test_the_next_game_can_be_asked_for_at_another_level(club, text, level):
    mails = club.command(ADA, "challenge bot vocare white size 6 level 2") or [bots_answer(club)]
    mails = club.reply(club.reply(mails[0], "resign")[0], text)
    if kinds(mails) == ["confirm"]:
        club.reply(mails[0], "yes")
    assert (club.game(2).variant, club.game(2).size, club.game(2).level) == ("vocare", 6, level)
