"""What a POST with the token of a mail's link does, and what it does not."""

import re
from urllib.parse import unquote

import pytest

from pbem.play.queues import keys, tokens
from tests.support.browsing import composer_link, links, text_of
from tests.support.club import kinds
from tests.support.mailapp import ADA, BO, write

sqlite_only = pytest.mark.sqlite_only


def token_of(club, mail, game=1):
    with club.database.read() as db:
        return tokens.for_link(keys.find_live(db, [mail.key])[0], game)


def post(club, link, **form):
    path, _, secrets = link.partition("#")
    return club.site.post(path, data={"token": secrets.partition(".")[2], **form})


def answer(club, mail, word):
    return club.site.post("/games/1/move", data={"token": token_of(club, mail), "answer": word})


def look(club, path, mail):
    return club.site.get(path, headers={"X-PBEM-Reader": mail.key[:10]})


def test_a_turn_is_played_once_and_the_usual_mails_follow(club):
    link = composer_link(club.start())
    page = post(club, link, turn="Ud1-d3")
    assert (page.status_code, "Set-Cookie" in page.headers) == (200, False)
    assert "Bo to move" in text_of(page)
    assert "You played Ud1-d3" in text_of(page)
    mails = club.run()
    assert (kinds(mails), club.turns()) == (["receipt", "turn"], ["Ud1-d3"])

    for _ in range(2):  # before the opponent's turn, and after it
        again, other = post(club, link, turn="Ud1-d3"), post(club, link, turn="C@e3")
        assert (again.status_code, "not played twice" in again.text) == (200, True)
        assert other.status_code == 409
        assert "Nothing was played. Your earlier turn Ud1-d3 stands." in text_of(other)
        assert club.run() == []
        club.reply(mails[1], "C@e7")
    assert club.turns() == ["Ud1-d3", "C@e7"]


@sqlite_only
def test_a_link_plays_only_by_a_post_with_its_own_token_in_its_own_game(club):
    ada, bo = mails = club.start()
    club.start()
    path, _, secrets = composer_link(mails).partition("#")
    key, token, before = *secrets.split("."), club.state()
    assert club.site.get(f"{path}&token={token}&turn=C@e3").status_code == 200
    unsubscribing = ada.headers["List-Unsubscribe"].partition("/unsubscribe/")[2].partition(">")[0]
    for wrong in ("", key, secrets, unsubscribing, token[:-1], token.replace("-1-", "-2-"), "\0"):
        page = club.site.post(path, data={"token": wrong, "turn": "C@e3"})
        assert (page.status_code, "Nothing was played" in page.text) == (403, True), wrong
    expected = [
        (403, "/games/2/move", {"token": token, "turn": "C@e3"}),
        (404, "/games/3/move", {"token": token, "turn": "C@e3"}),
        (409, "/games/1/move?revision=7", {"token": token, "turn": "C@e3"}),
        (400, "/games/1/move?side=left", {"token": token, "turn": "C@e3"}),
        (409, path, {"token": token_of(club, bo), "turn": "C@e3"}),
        *((409, path, {"token": token, "turn": text}) for text in ("Ud1-d7", "resign", "C@e3\nresign", "\0")),
        (409, path, {"token": token, "answer": "accept"}),
        (400, path, {"token": token, "answer": "resign"}),
        (400, path, {"token": token, "turn": "C@e3", "answer": "accept"}),
        (400, path, {"token": token}),
    ]
    assert [(club.site.post(to, data=form).status_code, to, form) for _, to, form in expected] == expected
    assert (club.state(), club.run()) == (before, [])


def ban(club, mail):
    club.pbem("ban", mail.to)


def delete_account(club, mail):
    club.reply(club.reply(mail, "delete account")[0], "yes")


def remove_address(club, mail):
    _, asked = club.reply(club.reply(mail, "address add bo@work.example")[0], "yes")
    (joined,) = club.reply(asked, "yes")
    club.reply(club.reply(joined, f"address remove {mail.to}")[0], "yes")


def links_off(club, mail):
    club.reply(mail, "links off")


@pytest.mark.parametrize("end", [ban, delete_account, remove_address, links_off])
@sqlite_only
def test_what_ends_a_link(club, end):
    mails = club.play(club.start(), "C@e3")
    end(club, mails[1])
    page = post(club, composer_link(mails), turn="C@e7")
    assert (page.status_code, "cannot play any more" in page.text, club.turns()) == (403, True, ["C@e3"])
    assert "Play this turn" not in look(club, "/games/1/move?steps=d8+d6", mails[1]).text


def test_a_turn_after_the_deadline_is_not_played_and_one_just_before_it_is(club):
    early, late = (composer_link(club.play(club.start(), "C@e3", "C@e7")) for _ in range(2))
    for _ in range(8):
        club.after(days=1)
    club.after(hours=23)
    assert post(club, early, turn="Ud1-d3").status_code == 200
    club.wait(hours=2)
    page = post(club, late, turn="Ud1-d3")
    assert "Nothing was played. You ran out of time, so Bo (Black) won." in text_of(page)
    assert (len(club.turns(1)), len(club.turns(2))) == (3, 2)
    assert kinds(club.run()).count("finished") == 2


@sqlite_only
def test_an_offer_is_answered_only_by_a_link_that_showed_it(club):
    ada, first = club.play(club.start(), "C@e3", "C@e7", "Ud1-d3")
    ada, undoing = club.reply(ada, "undo")
    assert "Another offer stands now" in answer(club, first, "accept").text
    assert "You declined." in answer(club, undoing, "decline").text
    assert "No offer waits" in answer(club, undoing, "accept").text
    ada, _ = club.run()
    _, drawing = club.reply(ada, "draw")
    assert (answer(club, undoing, "accept").status_code, club.game().result) == (409, "*")
    assert "draw by agreement" in answer(club, drawing, "accept").text
    assert (kinds(club.run()), len(club.turns())) == (["finished"] * 2, 3)


@sqlite_only
def test_a_link_that_has_played_its_turn_can_do_no_more(club):
    mails = club.start()
    post(club, composer_link(mails), turn="C@e3")
    club.reply(club.run()[1], "draw")
    assert (answer(club, mails[0], "decline").status_code, club.game().offer) == (409, "draw")


@sqlite_only
def test_the_player_who_is_not_to_move_answers_from_their_link(club):
    _, bo = club.reply(club.play(club.start(), "C@e3", "C@e7")[0], "draw")
    link = re.search(r"/games/1/move\S+", bo.text)[0]
    assert "data-tap" not in club.site.get(link).text
    assert "draw by agreement" in post(club, link, answer="accept").text


@sqlite_only
def test_each_board_of_a_digest_plays_in_its_own_game(club):
    club.start()
    club.reply(club.start()[0], "digest on")
    (digest,) = (mail for mail in club.after(days=1) if mail.kind == "digest")
    first, second = (re.search(rf"/games/{number}/move\S+", digest.text)[0] for number in (1, 2))
    assert "You played" in post(club, second, turn="C@e3").text
    page = look(club, first.replace("#", "&steps=d1+d3#"), digest)
    body = unquote(re.search(r'data-mail="[^"]*body=([^"]*)', page.text)[1])
    club.deliver(write(ADA, body.replace("\0", digest.key)))
    assert (club.turns(1), club.turns(2)) == (["Ud1-d3"], ["C@e3"])


def test_only_the_holder_of_a_link_sees_an_offer(club):
    ada, _ = club.play(club.start(), "C@e3", "C@e7")
    ada, bo = club.reply(ada, "draw")
    page = look(club, "/games/1/move", bo)
    assert ("Ada offers a draw." in text_of(page), "data-tap" in page.text) == (True, False)
    assert page.headers["Cache-Control"] == "no-store"
    other_game = club.start()[1]
    for page in (club.site.get("/games/1/move?seat=black"), look(club, "/games/1/move", other_game)):
        assert "draw" not in text_of(page)


@sqlite_only
def test_a_turn_that_was_taken_back_is_not_called_played(club):
    mails = club.start()
    ada, _ = club.play(mails, "C@e3")
    club.play(club.reply(club.reply(ada, "undo")[1], "accept"), "Ud1-d3")
    page = post(club, composer_link(mails), turn="Ud1-d3")
    assert (page.status_code, "You played" in page.text) == (409, False)


@pytest.mark.parametrize("sign", ["%23", "%2523"])
@sqlite_only
def test_an_escaped_fragment_is_put_back_and_reaches_no_page(club, sign):
    path, _, secrets = composer_link(club.start()).partition("#")
    for tail, restored in {
        secrets: f"{path}#{secrets}",
        secrets[:26]: f"{path}#{secrets[:26]}",
        f"{secrets}&utm_source=x": f"{path}&utm_source=x#{secrets}",
        f"{secrets}&lang=ja": f"{path}&lang=ja#{secrets}",
        secrets[:20]: path,
    }.items():
        moved = club.site.get(f"{path}{sign}{tail}")
        assert (moved.status_code, moved.location, moved.text) == (303, restored, "")


@sqlite_only
def test_no_mail_link_has_a_plus(new_club):
    club = new_club(PBEM_CONTACT="host+club@example.org")
    club.command(BO, "seek evoq clock 3d+1d/7d")
    found = [link for link in links(club.site.get("/")).values() if link.startswith("mailto:")]
    assert "mailto:host%2Bclub@example.org" in found
    assert [link for link in found if "+" in link] == []
