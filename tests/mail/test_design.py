"""Every kind of mail, on a phone and in a quote."""

import re
import textwrap
from html import unescape
from io import BytesIO
from urllib.parse import parse_qsl, urlsplit

import pytest
from PIL import Image

import notation
from notation.diagram import trays
from pbem.mail.parse import quotes
from pbem.mail.parse.html_text import html_to_text
from pbem.play.notices.notices import MailKind
from tests.mail.every_kind import ASKING_AGAIN, MIDDLE_GAME, as_page, every_kind
from tests.support.chromium import assert_fits_and_passes_axe
from tests.support.club import Club
from tests.support.mailapp import ADA, SERVER, reply, write

pytestmark = pytest.mark.sqlite_only


@pytest.fixture(scope="module", params=["en", "ja"])
def sent(request, tmp_path_factory):
    club = Club(tmp_path_factory.mktemp("club"), PBEM_LANGUAGE=request.param)
    yield club, every_kind(club)
    club.close()


def first_words(mail):
    return mail.text.partition("[pbem:begin")[0].strip()


def test_both_parts_begin_with_what_matters(sent):
    club, mails = sent
    assert {mail.kind for mail in mails.values()} == {*MailKind, "digest", "puzzle"}
    for mail in mails.values():
        assert (
            html_to_text(mail.html).split()[: len(first_words(mail).split())]
            == first_words(mail).split()
            != []
        )
        assert first_words(mail).isascii() <= (club.settings.language == "en")
    if club.settings.language == "en":
        starts = {"turn": "Your move against Ada", "finished": "You won", "refusal": "Nothing was played"}
        assert all(mails[name].text.startswith(words) for name, words in starts.items())


def test_a_quoted_copy_of_the_first_words_is_not_read(sent):
    for mail in sent[1].values():
        words, marker, rest = mail.text.partition("[pbem:begin")
        for copy in (words, textwrap.fill(words, 9) + "\n", f"*{words.strip()}*\n", words * 2):
            typed = quotes.typed_lines(f"C@e3\n\n{copy}{marker}{rest}", is_marked=True)
            assert typed == ["C@e3"], copy
        inside = f"{words}C@e3\n{marker}{rest}"
        assert quotes.typed_lines(inside, is_marked=True) == ["C@e3"]


def test_the_first_words_alone_are_never_obeyed(sent):
    club, _ = sent
    for mail in club.sent:
        assert club.verbs_in(reply(mail, first_words(mail), quote=False)) <= ASKING_AGAIN, first_words(mail)


@pytest.mark.parametrize("name", ["resign", "Ud1-d3", "draw", "yes"])
def test_a_name_in_the_first_words_is_no_command(club, name):
    ada, _ = club.reply(club.invite(), "accept", From=f"{name} <bo@example.net>")
    before = club.state()
    for text in (first_words(ada), ada.text, textwrap.fill(ada.text, 18)):
        club.reply(ada, text, quote=False)
    assert (club.game().black.name, club.state()) == (name, before)


def test_every_kind_fits_a_phone_and_passes_axe_light_and_dark(sent, browser):
    page = browser.new_page(viewport={"width": 360, "height": 640})
    for name, mail in sent[1].items():
        for scheme, ground in (("light", "rgb(255, 253, 248)"), ("dark", "rgb(27, 25, 22)")):
            page.emulate_media(color_scheme=scheme)
            # With images off, a mail app shows what a browser does with a picture that it cannot load.
            page.set_content(as_page(mail) if scheme == "light" else mail.html)
            assert page.evaluate("getComputedStyle(document.body).backgroundColor") == ground, name
            assert_fits_and_passes_axe(page)
    page.close()


def test_the_markup_is_what_mail_apps_keep(sent):
    for mail in sent[1].values():
        body = mail.html.partition("<body")[2]
        assert not re.search(r"<(svg|script|form|button)|data:|flex|grid|position:|var\(", body)
        assert all("style=" in tag for tag in re.findall(r"<(?:p|h1|h2|img|b) ?[^>a-z]*?(?: [^>]*)?>", body))
        assert body.count('class="button"') - body.count('class="choice"') <= (
            1 if mail.headers["X-PBEM-Game"] or mail.kind == "invite" else 2
        )
        assert not re.search(r'mailto:[^?"]*\+', mail.html)


def test_a_turn_mail_has_one_line_above_the_board_and_the_rest_in_order(club):
    ada, _ = club.start()
    _, bo = club.reply(ada, "Ud1-d3\ndraw\nsay Good luck")
    above = html_to_text(bo.html.partition('class="board"')[0] + ">").partition("]")[2]
    assert above.split() == ["Ada", "played", "Ud1-d3."]
    order = ["<img", "Good luck", "offers a draw", "The deadline is", 'class="button"']
    assert sorted(order, key=bo.html.index) == order
    assert bo.text.count("offers a draw") == 1
    assert re.search(r'<b style="[^"]*white-space: ?nowrap[^>]*>Ud1-d3</b>', bo.html)


def test_decks_pits_and_sorceries_are_in_the_picture_and_in_its_description(club):
    ada, _ = club.start(f"evoq white from {MIDDLE_GAME}")
    (picture,) = (part for part in ada.message.walk() if part.get_content_type() == "image/png")
    position = notation.position("evoq", MIDDLE_GAME)
    plain, shown = position.picture(), Image.open(BytesIO(picture.get_content()))
    drawn = trays.with_trays(
        plain, position.shelves(notation.Side.BLACK), position.shelves(notation.Side.WHITE)
    )
    things = [thing for side in notation.Side for shelf in position.shelves(side) for thing in shelf.things]
    assert {thing.icon for thing in things} <= {stamp.figure for stamp in drawn.stamps}
    assert (shown.height > plain.height, picture.get_content()) == (True, notation.to_png(drawn))
    description = re.search(r'alt="([^"]*)"', ada.html)[1]
    assert all(thing.name in description and thing.name in ada.text for thing in things)


def test_explanations_go_away_after_a_few_turns_of_that_game(club):
    def explains(mail):
        return ['reply "moves"' in mail.text, notation.GAMES["evoq"].legend in mail.text]

    mails = club.start()
    assert explains(mails[0]) == [True, True]
    ada, _ = club.play(mails, "Ud1-d2", "Sd8-d7", "Ud2-d3", "Sd7-d6", "Ud3-c3", "Sd6-c6")
    assert explains(ada) == explains(club.start()[0]) == [False, False]
    assert explains(club.start("vocare")[0])[0]


def test_an_invitation_sells_the_game_and_its_button_accepts(club):
    invitation = club.invite("vocare")
    idea = notation.GAMES["vocare"].idea
    assert (len(idea), all(line in invitation.text for line in idea), "<img" in invitation.html) == (
        3,
        True,
        True,
    )
    assert ('"learn vocare"' in invitation.text, "/learn/vocare" in invitation.html) == (True, True)
    link = urlsplit(unescape(re.search(r'href="(mailto:[^"]*)"', invitation.html)[1]))
    fields = dict(parse_qsl(link.query))
    club.deliver(write("bo@example.net", fields["body"], To=link.path, Subject=fields["subject"]))
    assert (link.path, club.game().is_running) == (SERVER, True)


def test_help_starts_with_five_things(club):
    (answer,) = club.deliver(write(ADA, "help"))
    assert re.findall(r"^(\d)\. ", answer.text.partition("== In a reply")[0], re.MULTILINE) == list("12345")


def test_a_clubs_name_is_the_sender_and_its_contact_is_named_to_strangers(new_club):
    club = new_club(PBEM_NAME='囲碁, "Go" <Club>', PBEM_CONTACT="ann@example.com")
    for text in ("Hello, what is this?", "challenge bot chess"):
        (answer,) = club.deliver(write(ADA, text))
        (sender,) = answer.message["From"].addresses
        assert (sender.display_name, sender.addr_spec) == (club.settings.name, SERVER)
        assert ("write to ann@example.com" in answer.text, "<Club>" in answer.html) == (True, False)


def test_a_turn_stands_out_with_its_sorceries(club):
    mails = club.play(club.start(), "C@e1", "Sd8xe1=G", "Sf1xe1", "U@f7", "Boost,Se1xe8")
    assert all(re.search("<b [^>]*>Boost,Se1xe8</b>", mail.html) for mail in mails)


def test_an_offer_that_comes_by_itself_stands_above_the_board(club):
    ada, _ = club.play(club.start(), "C@e3", "C@e7")
    for mail, words in zip(
        club.reply(ada, "draw"), ("Your offer of a draw", "Ada offers a draw"), strict=True
    ):
        assert mail.text.index(words) < mail.text.index("Deck:")
