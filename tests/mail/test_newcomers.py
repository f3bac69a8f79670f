"""A newcomer's first mails, other spellings and other addresses, and coming back after `stop`."""

import re
from html import unescape
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.support.club import kinds
from tests.support.mailapp import ADA, BO, CY, write

FIRST_TRIES = ["help", "rules evoq", "rules vocare", "play bot", "challenge bot", "challenge bot evoq white"]


def test_a_newcomer_who_replies_is_always_answered(club):
    (mail,) = club.deliver(write(ADA, "Hello"))
    for text in FIRST_TRIES:
        (mail,) = club.reply(mail, text)
    assert mail.kind == "turn"


def test_a_newcomer_who_writes_anew_is_told_before_the_silence_and_how_to_go_on(club):
    answers = [club.deliver(write(ADA, text)) for text in FIRST_TRIES]
    assert [["this is the last" in mail.text for mail in mails] for mails in answers] == [[False]] * 4 + [
        [True],
        [],
    ]
    assert kinds(club.reply(answers[4][0], FIRST_TRIES[-1])) == ["turn"]


def test_an_invitees_many_tries_are_all_answered(club):
    mail = club.invite()
    for number in range(8):
        (mail,) = club.reply(mail, f"Wibble number {number}")
    assert kinds(club.reply(mail, "Yes please")) == ["turn", "receipt"]


def test_a_first_mail_with_no_command_gets_a_welcome_whose_advice_works(club):
    (welcome,) = club.deliver(write(ADA, "Lovely weather."))
    assert (welcome.kind, "no command" in welcome.text) == ("info", False)
    tries = re.findall(r"^To .*: (.*)$", welcome.text, re.MULTILINE)
    assert [club.reply(welcome, text)[0].kind != "refused" for text in tries] == [True] * 4


def test_a_challenge_that_lacks_its_game_is_asked_which(club):
    (asked,) = club.deliver(write(ADA, "challenge bo@example.net"))
    assert "Vocare" in club.reply(asked, "2")[1].headers["Subject"]


@pytest.mark.parametrize("spelling", ["bo.smith@gmail.com", "BoSmith+games@googlemail.com"])
def test_gmails_spellings_are_one_mailbox(club, spelling):
    started = club.reply(club.invite("evoq white", "bosmith@gmail.com"), "accept", From=spelling)
    bo = next(mail for mail in started if "ada" not in mail.to)
    assert (
        "yourself" in club.reply(bo, "challenge b.o.smith@gmail.com evoq", From="bosmith@gmail.com")[0].text
    )
    club.reply(bo, "stop", From="bosmith@gmail.com")
    assert "cannot be invited" in club.deliver(write(ADA, "challenge b.o.smith@gmail.com evoq"))[0].text
    assert len(club.rows("players")) == 2


def test_dots_count_elsewhere(club):
    club.reply(club.invite(opponent="bosmith@example.net"), "accept", From="bo.smith@example.net")
    assert club.game() is None


@pytest.mark.parametrize("local", ["bo..s", "bo.", "bo.._.."])
@pytest.mark.parametrize("form", ["{}@docomo.ne.jp", '"{}"@docomo.ne.jp'])
def test_an_old_carrier_address_plays(club, local, form):
    invite = club.invite(opponent=f"{local}@docomo.ne.jp")
    assert invite.to == f'"{local}"@docomo.ne.jp'
    raw = f"From: Bo <{form.format(local)}>\r\n\r\naccept\r\n".encode()
    assert sorted(kinds(club.deliver(raw, recipient=invite.headers["Reply-To"]))) == ["receipt", "turn"]


@pytest.mark.parametrize("taker_first", [False, True])
@pytest.mark.parametrize("is_alias", [False, True])
def test_another_address_takes_an_invitation_over_once_both_have_confirmed(club, taker_first, is_alias):
    invited, taker = club.reply(club.invite(), "accept", From=CY)
    assert (invited.to, taker.to, kinds([invited, taker])) == (
        "bo@example.net",
        "cy@example.org",
        ["confirm"] * 2,
    )
    steps = [(invited, CY if is_alias else BO), (taker, CY)][:: -1 if taker_first else 1]
    (waiting,) = club.reply(steps[0][0], "yes", From=steps[0][1])
    assert club.game() is None
    if taker_first:
        club.reply(waiting, "accept", From=CY)
        assert club.game() is None
    club.reply(steps[1][0], "yes", From=steps[1][1])
    assert club.game().black.name == "Cy"
    assert "bo@example.net" not in "".join(mail.text for mail in club.sent if mail.to == "cy@example.org")


def test_the_key_of_that_question_does_nothing_else_for_the_other_address(club):
    invited, _ = club.reply(club.invite(), "accept", From=CY)
    club.reply(invited, "seek evoq", From=CY)
    assert club.rows("seeks") == []


def test_start_tells_what_was_missed(club):
    games = [club.play(club.start(), "C@e3", "C@e7") for _ in range(3)]
    (last,) = club.reply(games[0][1], "stop")
    club.reply(games[0][0], "resign")
    club.reply(games[1][0], "draw\nsay Shall we?")
    missed = {mail.headers.get("X-PBEM-Game"): mail for mail in club.reply(last, "start")}
    finished, offered = missed["1"], missed["2"]
    assert (finished.kind, "resigned, so you won" in finished.text, bool(finished.record())) == (
        "finished",
        True,
        True,
    )
    assert 'Ada says: "Shall we?"' in offered.text
    assert kinds(club.reply(offered, "accept")) == ["finished"] * 2
    assert kinds(club.reply(last, "games")) == ["info"]


def accept_links(club):
    links = re.findall(r'href="(mailto:[^"]*)" aria-label="Accept', club.site.get("/").text)
    return [parse_qs(urlsplit(unescape(link)).query)["body"][0] for link in links]


def test_accept_on_a_seek_starts_a_game_with_that_player_or_with_nobody(club):
    club.command(ADA, "seek evoq white")
    club.command(BO, "seek evoq white")
    _, bos = accept_links(club)
    club.command(CY, bos)
    assert (club.game().white.name, "no longer seeks" in club.deliver(write(CY, bos))[0].text) == ("Bo", True)


def test_a_stopped_players_seek_is_not_shown(club):
    (answer,) = club.command(ADA, "seek evoq")
    club.reply(answer, "stop")
    assert accept_links(club) == []
    club.reply(answer, "start")
    assert len(accept_links(club)) == 1


@pytest.mark.parametrize(
    ("text", "title"), [("Vocare please", "Vocare"), ("EVOQ!", "EVOQ!"), ("not evoq", None)]
)
def test_the_name_of_a_game_answers_the_question_which(club, text, title):
    (asked,) = club.deliver(write(ADA, "challenge bo@example.net"))
    invited = [mail.headers["Subject"] for mail in club.reply(asked, text) if mail.kind == "invite"]
    assert [title in subject for subject in invited] == ([True] if title else [])
