"""Finding players and their games: the list of players, names in kanji, publishers, the feed, and a phone."""

import re
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from pbem.features.archive import names
from pbem.features.archive.views import players
from pbem.play.actions.signals import SchemaUpgraded
from pbem.play.actions.unit_of_work import UnitOfWork
from tests.support.browsing import follow, links, listed, text_of
from tests.support.chromium import PHONE, assert_fits_and_passes_axe
from tests.support.mailapp import ADA, CY
from tests.support.setup import SETUP

sqlite_only = pytest.mark.sqlite_only


def record(white, black="Zed"):
    return f'[White "{white}"]\n[Black "{black}"]\n[Date "2025.03.04"]\n\nC@e3 C@e7 1-0\n\n'


def finish(club):
    club.reply(club.play(club.start(), "C@e3", "C@e7")[0], "resign")


@pytest.mark.parametrize(
    "spellings",
    [
        "高橋 髙橋",
        "山崎 山﨑 山嵜",
        "渡辺 渡邊 渡邉",
        "吉田 𠮷田",
        "浜田 濱田 濵田",
        "斎藤 齋藤",
        "中島 中嶋 中嶌",
        "広沢 廣澤",
        "岩淵 岩渕",
        "葛西 葛\U000e0100西",
    ],
)
def test_the_forms_of_a_kanji_are_one_name(spellings):
    assert len({names.plain(each) for each in spellings.split()}) == 1


def test_kanji_that_differ_stay_apart():
    assert len({names.plain(kanji) for kanji in "斎斉崎埼荘庄川河田佃井丼"}) == 12


def test_names_that_were_stored_in_a_variant_form_are_found_after_an_upgrade(club, monkeypatch):
    with monkeypatch.context() as earlier_version:
        earlier_version.setattr(names, "_USUAL_KANJI", {})
        club.pbem("import", "-", stdin=record("Mr 髙橋") + record("渡辺"))
        club.command(CY, "name 山﨑")
    assert listed(club.site.get("/games?player=高橋")) == []
    with club.database.write() as db:
        UnitOfWork(db, SETUP, club.now).signal(SchemaUpgraded())
    found = [listed(club.site.get(f"/games?player={name}")) for name in ("高橋", "髙橋", "渡邉")]
    assert found == [[1], [1], [2]]
    assert "山﨑" in text_of(club.site.get("/players/山崎"))


def test_players_lists_all_who_have_a_game_a_page_at_a_time(club, monkeypatch):
    assert "no players to show" in text_of(club.site.get("/players/"))
    finish(club)
    club.command(CY, "name Cy")
    club.pbem("import", "-", stdin=record("<b>Ünal", "?") + record("hans"))
    page = follow(club.site, club.site.get("/"), "Players")
    shown = [name for name, link in links(page).items() if link.startswith("/players/")]
    assert shown == ["Ada", "Bo", "<b>Ünal", "hans", "Zed"]
    assert re.search(r"Bo \d+\? unrated", text_of(page))
    monkeypatch.setattr(players, "PAGE_SIZE", 1)
    first = club.site.get("/players")
    assert {"Ada", "Bo", "hans"} & set(links(follow(club.site, first, "More players"))) == {"Bo"}
    last = follow(club.site, first, "More names", "More names")
    assert {"Ada", "hans", "Zed", "More names"} & set(links(last)) == {"Zed"}
    assert club.site.get("/players?after=%00").status_code == 400


def test_a_game_is_listed_under_its_publisher_once_and_never_as_their_result(club):
    finish(club)
    for text in (record("Hans"), record("Ada")):
        club.reply(club.command(ADA, f"publish\n\n{text}")[0], "yes")

    def found(query):
        return listed(club.site.get(f"/games?{query}"))

    assert (found("player=Ada"), found("player=Ad&imported=yes"), found("player=Bo")) == (
        [1, 3, 2],
        [3, 2],
        [1],
    )
    assert "3 games match" in text_of(club.site.get("/games?player=Ada"))
    assert club.site.get("/games.pgn?player=Ada").text.count("[White ") == 3
    assert found("player=Ada&outcome=won") == found("player=Ada&opponent=Zed") == [3]
    assert (found("player=Ada&colour=black"), found("opponent=Ada")) == ([], [1, 3])
    club.command(ADA, "unpublish 2")
    assert found("player=Ada") == [1, 3]


def feed(club, query=""):
    return ElementTree.fromstring(club.site.get(f"/games.atom{query}").data)


def test_a_corrected_result_is_the_feeds_newest_entry_under_its_old_id(club):
    finish(club)
    finish(club)
    old = feed(club).findall("{*}entry")[1]
    club.wait(days=2)
    club.pbem("game", "decide", 1, "1-0")
    for after in (feed(club), feed(club, "?player=Bo&variant=evoq")):
        new, _ = after.findall("{*}entry")
        assert new.findtext("{*}id") == old.findtext("{*}id")
        assert new.findtext("{*}updated") == after.findtext("{*}updated") == club.now.isoformat()
        assert new.findtext("{*}published") == old.findtext("{*}updated")
        assert new.findtext("{*}summary").startswith("The result was corrected.")
    assert feed(club, "?variant=vocare").findall("{*}entry") == []
    club.pbem("game", "cancel", 1)
    assert len(feed(club).findall("{*}entry")) == 1


@sqlite_only
def test_links_to_a_feed_and_in_it_keep_the_language_and_its_ids_do_not(club):
    finish(club)
    japanese = feed(club, "?lang=ja")
    pages = [each.get("href") for each in japanese.iterfind(".//{*}link") if each.get("rel") != "enclosure"]
    assert [link.endswith("?lang=ja") for link in pages] == [True] * 3
    assert [each.text for each in japanese.iterfind(".//{*}id")] == [
        each.text for each in feed(club).iterfind(".//{*}id")
    ]
    for path in ("/", "/leaders", "/players/Ada"):
        page = club.site.get(path, headers={"Accept-Language": "ja"})
        subscriptions = [link for link in links(page).values() if ".atom" in link or ".ics" in link]
        assert {"lang=ja" in link for link in subscriptions} == {True}


@sqlite_only
def test_on_a_phone_the_first_screen_has_dated_games_and_the_download_and_back_restores_the_form(
    club, open_site
):
    club.pbem("import", "-", stdin=record("Hans"))
    page = open_site(club, viewport=PHONE)
    page.goto("/games")
    for shown in (page.get_by_text("2025-03-04"), page.get_by_role("link", name="PGN")):
        expect(shown).to_be_in_viewport(ratio=1)
    assert_fits_and_passes_axe(page)
    page.get_by_label("All filters").check()
    page.get_by_label("Status").select_option("running")
    page.get_by_label("Opponent").fill("Zed")
    page.get_by_role("button", name="Show").click()
    expect(page.get_by_text("0 games match")).to_be_visible()
    expect(page.locator(".filters :is(select, input[name]):visible")).to_have_count(3)
    page.go_back()
    expect(page.get_by_text("1 game matches")).to_be_visible()
    assert [page.input_value(f"[name={name}]") for name in ("status", "opponent")] == ["", ""]
    # Playwright turns off the back-forward cache, from which a page returns with its form as it was left.
    page.get_by_label("Player", exact=True).fill("Zed")
    page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', {persisted: true}))")
    assert page.input_value("[name=player]") == ""
