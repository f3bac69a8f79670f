"""News that has to wait: none of it is lost, and none names a player who has deleted their account."""

import pytest

from pbem.db import columns
from pbem.mail.blame import Blame
from pbem.mail.send.transports import DeliveryError
from tests.support.club import kinds
from tests.support.mailapp import ADA, BO, CY, write


def text_to(address, mails):
    return "\n".join(mail.text + mail.headers["Subject"] for mail in mails if mail.to in address)


def tournament_of_ada(club, *entrants):
    club.command(ADA, "tournament new round-robin evoq named Cup")
    for each in entrants:
        club.command(each, "join 1")


def test_a_stopped_player_hears_all_their_own_news_once_when_they_start_again(club):
    tournament_of_ada(club, BO, CY)
    invitation = next(each for each in club.command(BO, "challenge Cy vocare") if each.kind == "invite")
    club.command(BO, "stop")
    mails = club.command(ADA, "tournament say 1 Bring biscuits") + club.command(ADA, "tournament cancel 1")
    mails += club.reply(invitation, "decline", From=CY)
    assert text_to(BO, mails) == ""
    told = text_to(BO, club.command(BO, "start"))
    assert [told.count(words) > 0 for words in ("Bring biscuits", "cancelled", "Cy declined")] == [True] * 3
    assert told.count("while you got no mail") == 3
    assert kinds(club.command(BO, "games")) == ["info"]


def test_games_brings_back_a_game_whose_offer_waits(club):
    _, bo = club.reply(club.play(club.start(), "C@e3", "C@e7")[0], "Ud1-d3")
    club.reply(bo, "draw")
    (again,) = (mail for mail in club.command(ADA, "games") if mail.fen)
    assert "Bo offers a draw" in again.text
    club.reply(again, "accept")
    assert club.game().result == "1/2-1/2"


def hold_for_digest(club):
    club.command(BO, "digest on")
    return lambda: club.after(days=1)


def hold_until_start(club):
    club.command(BO, "stop")
    return lambda: club.command(BO, "start")


def keep_waiting(club):
    club.relay_fault = lambda to: to in BO and DeliveryError("451 later", Blame.THIS_MAIL)

    def release():
        club.relay_fault = None
        return club.after(hours=2)

    return release


@pytest.mark.parametrize("hold", [hold_for_digest, hold_until_start, keep_waiting])
def test_a_deleted_players_name_and_words_stay_out_of_mail_that_waits(club, hold):
    ada, _ = club.play(club.start(), "C@e3", "C@e7")
    club.reply(ada, "name Lovelace")
    tournament_of_ada(club, BO, ADA, CY)
    invitation = next(each for each in club.command(BO, "challenge Lovelace vocare") if each.kind == "invite")
    release = hold(club)
    club.reply(ada, "Ud1-d3\nsay My secret")
    club.reply(invitation, "decline")
    for text in ("tournament start 1", "tournament say 1 My secret", "name Byron"):
        club.command(ADA, text)
    if hold is keep_waiting:
        club.command(ADA, "challenge Bo vocare\nsay My secret")
    mails = club.reply(club.deliver(write(ADA, "delete account"))[0], "yes")
    told = text_to(BO, mails + release())
    assert ("anonymous played Ud1-d3" in told, "has started" in told) == (True, True)
    assert hold is hold_for_digest or "anonymous declined" in told  # that news does not wait for a digest
    assert [word for word in ("Ada", "Lovelace", "Byron", "My secret") if word in told] == []
    stored = str([club.rows(name) for name in columns.metadata.tables])
    assert ("Byron" in stored, "My secret" in stored) == (False, False)


@pytest.mark.sqlite_only
@pytest.mark.parametrize("name", ["turn", "running", "draw"])
def test_a_name_that_is_also_a_stored_value_spoils_nobody_elses_mail(club, name):
    club.command(CY, f"name {name}")
    ada, _ = club.play(club.start(), "C@e3", "C@e7")
    release = keep_waiting(club)
    club.reply(ada, "Ud1-d3\ndraw")
    club.command(CY, "delete account")
    (turn,) = release()
    assert (turn.kind, "Ada offers a draw" in turn.text) == ("turn", True)
