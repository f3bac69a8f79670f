"""Which language a page is in, and how a visitor's choice is kept."""

import re
from urllib.parse import parse_qsl, urlsplit

import pytest

from pbem.web.views import rules
from tests.support.browsing import follow, links, text_of
from tests.support.mailapp import ADA, write

pytestmark = pytest.mark.sqlite_only


def language_of(page):
    return re.search(r'<html lang="(\w+)"', page.text)[1]


@pytest.mark.parametrize("usual", ["en", "ja"])
def test_the_parameter_comes_first_then_the_header_then_the_setting(new_club, usual):
    site = new_club(PBEM_LANGUAGE=usual).site
    expected = {
        ("", ""): usual,
        ("", "*"): usual,
        ("", "fr-FR, de;q=0.5"): usual,
        ("", ";;q=x,"): usual,
        ("", "ja"): "ja",
        ("", "ja-JP, en;q=0.8"): "ja",
        ("", "fr, en;q=0.3, JA;q=0.5"): "ja",
        ("", "en-GB, ja"): "en",
        ("", "ja;q=0, en;q=0.1"): "en",
        ("?lang=ja", "en"): "ja",
        ("?lang=en", "ja"): "en",
        ("?lang=JA-jp", ""): "ja",
        ("?lang=../x%00", "ja"): "ja",
    }
    pages = {case: site.get(f"/{case[0]}", headers={"Accept-Language": case[1]}) for case in expected}
    assert {case: language_of(page) for case, page in pages.items()} == expected
    assert {page.headers.get("Set-Cookie") for page in pages.values()} == {None}


def test_whatever_has_words_varies_with_the_header(club):
    club.start()
    for path in ("/", "/games/1/move", "/games/1.svg", "/rules/evoq/0.svg", "/games.atom", "/nowhere"):
        english, japanese = (club.site.get(path, headers={"Accept-Language": code}) for code in ("en", "ja"))
        assert ("Accept-Language" in japanese.vary, japanese.text != english.text) == (True, True), path


@pytest.mark.parametrize("prefix", ["", "/club"])
def test_the_choice_is_in_every_link_and_form(club, prefix):
    club.play(club.start(), "C@e3")
    paths = "/ /games /games/1 /games/1/move /analysis /rules /upload /nowhere /players/ada /leaders"
    for path in (*paths.split(), "/explorer", "/learn", "/puzzles", "/tournaments"):
        page = club.site.get(f"{path}?lang=ja", environ_overrides={"SCRIPT_NAME": prefix}).text
        own = re.findall(r'(?:href|action|src)="([/?][^"]*)"', page)
        assert {link.count("lang=") for link in own if "/static/" not in link} == {1}, path
        assert [link for link in own if "lang=en" in link] == ["?lang=en"]
        queries = [form for form in re.findall(r"<form.*?</form>", page, re.DOTALL) if '"post"' not in form]
        assert all('name="lang" value="ja"' in form for form in queries)
    assert "lang=" in club.site.get("/analysis/evoq?turn=C@e3&lang=ja").location
    assert club.site.get("/games/1").text.count("lang=ja") == 1  # the switch alone


def test_the_switch_stays_on_the_page(club):
    club.play(club.start(), "C@e3", "C@e7")
    japanese = follow(club.site, club.site.get("/games/1?ply=1"), "日本語")
    assert (language_of(japanese), links(japanese)["English"]) == ("ja", "?ply=1&lang=en")


def test_a_game_that_starts_from_a_japanese_page_has_japanese_mail(club):
    link = next(link for link in links(club.site.get("/?lang=ja")).values() if "bot%20evoq" in link)
    fields = dict(parse_qsl(urlsplit(link).query))
    (confirm,) = club.deliver(write(ADA, fields["body"], Subject=fields["subject"]))
    (started,) = club.reply(confirm, "yes")
    assert club.game().is_running
    assert [re.search(r'<html[^>]* lang="(\w+)"', mail.html)[1] for mail in (confirm, started)] == [
        "ja",
        "ja",
    ]
    assert "language%20" not in club.site.get("/").text


def test_a_deadline_is_in_the_visitors_language(club):
    club.start()
    assert "2026年3月8日" in club.site.get("/games/1?lang=ja").text


@pytest.mark.parametrize("variant", ["evoq", "vocare"])
def test_the_rules_are_in_the_visitors_language(club, variant):
    english, japanese = (club.site.get(f"/rules/{variant}?lang={code}").text for code in ("en", "ja"))
    assert '<article lang="ja">' in japanese
    assert japanese.count('class="ruling"') == english.count('class="ruling"') > 5
    assert rules.page(variant, "xx") == rules.page(variant)


def test_the_clubs_name_and_contact_are_on_every_page_as_text(new_club):
    club = new_club(PBEM_NAME="<b>囲碁 & Co", PBEM_CONTACT="host@example.org", PBEM_MEMBERS_ONLY=True)
    for path in ("/", "/games", "/nowhere"):
        page = club.site.get(path)
        assert "&middot; &lt;b&gt;囲碁 &amp; Co</title>" in page.text
        assert ("<b>" in page.text, links(page)["host@example.org"]) == (False, "mailto:host@example.org")
    assert "Only this club's members can play here." in text_of(club.site.get("/"))
