"""The composer in a real browser, on a phone and on a link that stalls."""

from urllib.parse import parse_qs, unquote, urlsplit

import pytest
from playwright.sync_api import expect

from tests.notation.positions import evoq, vocare
from tests.support.browsing import composer_link
from tests.support.chromium import PHONE, tap, touch_tile
from tests.support.club import kinds
from tests.support.mailapp import ADA, BO, write

pytestmark = pytest.mark.sqlite_only


@pytest.fixture
def page(club, open_site):
    return open_site(club, viewport=PHONE, has_touch=True)


def link_to(club, position):
    return composer_link(club.start(f"{position.variant} white from {position.fen()}"))


def press(page, *labels):
    for label in labels:
        page.get_by_role("button", name=label, exact=True).tap()


def composed_mail(page, sender=ADA):
    """What a mail app makes of the link."""
    link = urlsplit(page.get_by_role("link", name="Send by mail").get_attribute("href"))
    fields = parse_qs(link.query)
    assert (link.scheme, sorted(fields)) == ("mailto", ["body", "subject"])
    return write(sender, fields["body"][0], To=unquote(link.path), Subject=fields["subject"][0])


ELVES = "Ee2 ee8"
CITY = "a3,b3,c1,c2,c3"
TURNS = {
    "C@e3": (evoq(ELVES), ["Evoke a Cerberus", "Evoke on e3"]),
    "Sf1-e5": (evoq(f"{ELVES} Sf1 Ud1"), ["Unicorn on d1", "Siren on f1", "Move to e5"]),
    "Ud3xe4": (evoq(f"{ELVES} Ud3 se4"), ["Unicorn on d3", "Attack the Siren on e4"]),
    "Se1-e5=P": (evoq(f"{ELVES} Se1 Ue5"), ["Siren on e1", "Fuse on e5 into a Pegasus"]),
    "Ce1xe5=G": (evoq(f"{ELVES} Ce1 se5"), ["Cerberus on e1", "Fuse on e5"]),
    "Ue3xe5=P/C": (
        evoq(f"{ELVES} Ue3 se5", pits="cus", circles="sp"),
        ["Unicorn on e3", "Attack the Siren on e5 or fuse", "Fuse on e5", "Give back a Cerberus"],
    ),
    "Guard,Boost,Ud3xe4": (
        evoq(f"{ELVES} Ud3 ue4", pits="cg"),
        ["Cast Boost", "Unicorn on d3", "Cast Guard", "Attack the Unicorn"],
    ),
    "Sc3-c4": (vocare("Sc3 sh8"), ["Soldier on c3", "Move to b4", "Undo a step", "Move to c4"]),
    "Vc3-d4xe5+d5~d5": (
        vocare("Vc3 se5 sh8"),
        ["Sovereign", "Move to d4", "Attack e5", "Build", "Build on d5", "Remove a level", "a level from d5"],
    ),
    "Jc3xd4": (vocare("Jc3 sh8", "-", "d4:2"), ["Judge on c3", "Attack d4"]),
    "Sb1-c1=K": (vocare("Sb1 Sc1 sh8"), ["Soldier on b1", "Merge", "into a Knight on c1"]),
    "S@a1,a2,b2": (
        vocare("Se4 sh8", CITY),
        ["Summon Soldiers", "Summon on b2", "Fill the city", "Take back b1"],
    ),
}


def test_every_kind_of_turn_is_composed_by_tapping_and_accepted_by_mail(club, page):
    requests = []
    page.on(
        "request", lambda request: requests.append(f"{request.url} {request.headers} {request.post_data}")
    )
    for number, (turn, (position, taps)) in enumerate(TURNS.items(), 1):
        link = link_to(club, position)
        page.goto(link)
        tap(page, *taps)
        expect(page.locator("#turn")).to_have_text(turn)
        mail, secrets = composed_mail(page), link.partition("#")[2].split(".")
        assert mail["To"] == "play@example.org"
        assert kinds(club.deliver(mail)) == ["receipt", "turn"], mail.as_string()
        assert club.turns(number) == [turn]
        assert not any(secret in request for request in requests for secret in secrets)


def test_black_composes_by_keyboard(club, open_site):
    page = open_site(club, permissions=["clipboard-read", "clipboard-write"])
    page.goto(composer_link(club.play(club.start(), "C@e3")))
    for label in ("Siren on d8", "Move to d6"):
        page.get_by_role("link", name=label).focus()
        page.keyboard.press("Enter")
    page.get_by_role("button", name="Copy the turn").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == "Sd8-d6"
    mail = composed_mail(page, BO)
    club.deliver(mail)
    assert (mail["To"], club.turns()) == ("play@example.org", ["C@e3", "Sd8-d6"])


def test_a_turn_is_played_after_a_confirmation_and_not_before(club, page, network):
    page.goto(composer_link(club.start()).replace("#", "%23"))
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the content")).to_be_focused()
    page.keyboard.press("Enter")
    tap(page, "Unicorn on d1", "Move to d3")
    page.get_by_role("link", name="日本語").click()
    page.get_by_role("link", name="English").click()
    for words in ("Not played yet", "Play this turn", "Send by mail", "Undo a step"):
        expect(page.get_by_text(words, exact=True)).to_be_in_viewport(ratio=1)
    press(page, "Play this turn", "Cancel", "Play this turn")
    assert club.turns() == []
    with network.stalled():
        page.get_by_role("button", name="Yes, play it").dblclick()
        expect(page.get_by_role("progressbar")).to_be_attached()
        expect(page.get_by_text("You played")).to_have_count(0)
    expect(page.get_by_text("You played Ud1-d3.")).to_be_in_viewport()
    expect(page.get_by_role("heading", name="Bo to move")).to_be_visible()
    assert (kinds(club.run()), club.turns()) == (["receipt", "turn"], ["Ud1-d3"])
    page.reload()
    expect(page.get_by_text("You played Ud1-d3.")).to_be_visible()


def test_the_page_of_a_played_turn_shows_the_answer_and_offers_no_turn_that_it_cannot_play(club, page):
    page.clock.install()
    page.goto(composer_link(club.start()).replace("#", "&steps=d1+d3#"))
    press(page, "Play this turn", "Yes, play it")
    expect(page.get_by_role("heading", name="Bo to move")).to_be_visible()
    mails = club.play(club.run(), "C@e7")
    page.clock.fast_forward("01:00")
    expect(page.get_by_role("heading", name="Ada to move")).to_be_visible()
    expect(page.get_by_text("Black evokes a Cerberus on e7.")).to_be_visible()
    expect(page.locator("[data-tap], [data-outdated]")).to_have_count(0)

    page.goto("/games/1")
    club.play(mails, "C@e3")
    page.clock.fast_forward("01:00")
    expect(page.locator("#standing")).to_contain_text("Bo (Black) is to move.")


def test_a_double_click_is_no_confirmation(club, open_site):
    page = open_site(club)
    page.goto(composer_link(club.start()).replace("#", "&steps=d1+d3#"))
    page.get_by_role("button", name="Play this turn").click()
    page.get_by_role("button", name="Yes, play it").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.get_by_role("button", name="Cancel").click()
    tap(page, "Start over")
    assert club.turns() == []


def test_an_answer_that_comes_in_the_middle_of_a_click_does_not_lose_it(club, open_site, network):
    page = open_site(club)
    page.goto(composer_link(club.start()))
    tap(page, "Siren on f1")
    with page.expect_request_finished(lambda request: "steps=d1" in request.url), network.stalled():
        page.get_by_role("link", name="Unicorn on d1").click()
        page.get_by_role("link", name="Evoke a Cerberus").hover()
        page.mouse.down()
    page.evaluate("fetch('/healthz').then(() => null)")  # lets the page handle the answer
    page.mouse.up()
    expect(page.locator("#told")).to_have_text("Choose a hex for the Cerberus.")


def test_no_board_is_shown_before_its_scripts_can_take_the_taps(club, page):
    page.goto(composer_link(club.start()))
    loaded = page.evaluate("performance.getEntriesByType('resource').map((each) => each.toJSON())")
    blocking = {each["name"].split("/")[-1] for each in loaded if each["renderBlockingStatus"] == "blocking"}
    assert {"board.js", "composer.js"} <= blocking


@pytest.mark.parametrize("size", [(640, 360), (820, 1100)], ids=["phone on its side", "tablet"])
def test_the_board_and_the_button_share_other_screens(club, open_site, size):
    page = open_site(club, viewport=dict(zip(("width", "height"), size, strict=True)))
    page.goto(composer_link(club.start()).replace("#", "&steps=d1+d3#"))
    expect(page.locator("#board")).to_be_in_viewport(ratio=0.9)
    expect(page.get_by_role("button", name="Play this turn")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.querySelector('.dock').offsetWidth") > 280


def test_a_lost_connection_is_said_and_loses_nothing(club, page):
    page.goto(composer_link(club.start()))
    tap(page, "Unicorn on d1")
    page.context.set_offline(True)
    touch_tile(page, "d2")
    expect(page.get_by_text("your last taps did nothing")).to_be_in_viewport()
    page.context.set_offline(False)
    tap(page, "Move to d3")

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page.route("**/move*", lose_the_answer, times=1)
    press(page, "Play this turn", "Yes, play it")
    expect(page.get_by_text("it may not have been done")).to_be_visible()
    press(page, "Yes, play it")
    expect(page.get_by_text("was not played twice")).to_be_visible()
    assert club.turns() == ["Ud1-d3"]


@pytest.mark.parametrize(
    ("position", "answered", "unanswered", "turn"),
    [
        (vocare("Sb1 sh8"), ["Soldier on b1"], ["Build", "b2"], "Sb1+b2"),
        (vocare("Sb1 sh8"), ["Soldier on b1"], ["Build", "Build", "b2"], "Sb1+b2"),
        (vocare("Jc3 sh8", "-", "d4:2"), [], ["c3", "c3", "d4", "d4"], "Jc3xd4xd4"),
        (vocare("Se4 sh8", CITY), ["Summon Soldiers"], ["a1", "b2", "b2", "h1", "a2"], "S@a1,a2,b2"),
        (evoq(ELVES), [], ["Evoke a Cerberus", "e3"], "C@e3"),
        (
            vocare("Kc3 sh8"),
            ["Knight on c3", "Move to c4"],
            ["c5", "Take back the last tap", "d5"],
            "Kc3-c4-d5",
        ),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_taps_made_while_the_link_stalls_all_count(club, page, network, position, answered, unanswered, turn):
    page.goto(link_to(club, position))
    tap(page, *answered)
    with network.stalled():
        for each in unanswered:
            if len(each) == 2:
                touch_tile(page, each)
            else:
                page.locator(f'[data-tap="{each}"], button[aria-label="{each}"]').tap()
        expect(page.get_by_role("progressbar")).to_be_in_viewport()
        expect(page.locator(".targets .tapped").first).to_be_visible()
    expect(page.get_by_role("progressbar")).to_be_hidden()
    expect(page.locator("#turn")).to_have_text(turn)


def test_the_confirmation_is_for_the_turn_after_the_taps_that_wait(club, page, network):
    page.goto(link_to(club, vocare("Kc3 sh8")))
    tap(page, "Knight on c3", "Move to c4")
    with network.stalled():
        touch_tile(page, "c5")
        press(page, "Play this turn")
    expect(page.get_by_role("dialog")).to_have_accessible_name("Play Kc3-c4-c5?")


@pytest.mark.parametrize("turn", ["Guard,Boost,Ud3xe4", "S@a1,a2,b2"])
def test_undo_takes_back_the_last_tap_whatever_it_did(club, page, turn):
    position, taps = TURNS[turn]
    page.goto(link_to(club, position))
    before = []
    for label in taps:
        before.append(parse_qs(urlsplit(page.url).query).get("steps"))
        tap(page, label)
    page.reload()
    for steps in reversed(before):
        tap(page, "Undo a step")
        assert parse_qs(urlsplit(page.url).query).get("steps") == steps


def test_a_standing_offer_is_shown_and_answered(club, page):
    ada, _ = club.play(club.start(), "C@e3", "C@e7", "Ud1-d3")
    page.goto(composer_link(club.reply(ada, "draw")))
    expect(page.get_by_role("region", name="An offer")).to_contain_text("Ada offers a draw.")
    expect(page.get_by_role("region", name="An offer")).to_be_in_viewport(ratio=1)
    tap(page, "Siren on d8", "Move to d6")
    press(page, "Play this turn")
    expect(page.get_by_role("dialog")).to_contain_text("Playing a turn declines that.")
    press(page, "Cancel")
    tap(page, "Start over")
    press(page, "Accept")
    assert club.game().is_running
    press(page, "Yes, accept")
    expect(page.get_by_text("The game is a draw by agreement.")).to_be_visible()
    expect(page.get_by_role("heading", name="This game is over")).to_be_visible()


def test_a_key_alone_only_gives_a_mail_and_a_crafted_fragment_nothing(club, page):
    ada, _ = club.play(club.start(), "C@e3")
    link = composer_link(club.reply(ada, "draw")).rpartition(".")[0]
    page.goto(link)
    expect(page.get_by_text("To answer, reply accept or decline")).to_be_visible()
    tap(page, "Siren on d8", "Move to d6")
    expect(page.get_by_role("link", name="Send by mail")).to_be_in_viewport()
    expect(page.get_by_role("button", name="Play this turn")).to_have_count(0)

    page.goto(f"{link}@other.example,play")
    tap(page, "Siren on d8", "Move to d6")
    expect(page.get_by_text("reply with this turn")).to_be_visible()
    expect(page.get_by_role("link", name="Send by mail")).to_have_count(0)


def test_once_the_game_moves_on_the_page_follows_and_offers_none_of_the_opponents_pieces(club, page):
    mails = club.start()
    page.goto(composer_link(mails))
    tap(page, "Unicorn on d1")
    mails = club.play(mails, "C@e3")
    touch_tile(page, "d3")
    expect(page.get_by_text("This link is outdated.")).to_be_visible()
    expect(page.get_by_role("heading", level=1)).to_have_text("Bo to move")
    expect(page.locator("[data-tap]")).to_have_count(0)

    mails = club.play(mails, "C@e7")
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.get_by_role("heading", level=1)).to_have_text("Ada to move")
    tap(page, "Unicorn on d1", "Move to d3")
    expect(page.locator("#turn")).to_have_text("Ud1-d3")
    expect(page.locator(".dock")).to_contain_text("reply with this turn")
    expect(page.locator("#send, [data-asks]")).to_have_count(0)
