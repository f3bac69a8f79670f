"""The commands of organisers, players and the operator, and whose words reach whom."""

import re
import shlex

import pytest

from pbem.mail.commands.reader import read_commands
from pbem.play.events import Refusal
from tests.support.mailapp import write
from tests.support.process import ROOT
from tests.support.setup import VERBS
from tests.support.tournaments import ORGANISER, Members, address, to, words

pytestmark = pytest.mark.sqlite_only


def read(text):
    return list(map(str, read_commands(text.split("\n"), VERBS)))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Join #3.", "join 3"),
        ("ｊｏｉｎ　３", "join 3"),
        ("join tournament 3", "join 3"),
        ("Climb 3 ルーシー", "climb 3 ルーシー"),
        ("Tournament start 3!", "tournament start 3"),
        ("tournament score 3 game 12 ½-½", "tournament score 3 12 1/2-1/2"),
        ("tournament score 3 12 0 - 0", "tournament score 3 12 0-0"),
        ("tournament score 12 1 – 0", "tournament score 12 1-0"),
        (
            "Tournament new EVOQ ladder, at once 2, private named Go!  春の大会\nOlga",
            "tournament new ladder evoq at-once 2 private named Go! 春の大会",
        ),
        (
            "tournament new double round robin vocare size 6 clock 3d+1d/9d\nends 2027/1/5 named Cup",
            "tournament new double-round-robin vocare clock 3d+1d/9d size 6 ends 2027-01-05 named Cup",
        ),
        (
            "tournament new round-robin evoq unrated players 12 named The Riverside Club\nSpring Cup",
            "tournament new round-robin evoq unrated players 12 named The Riverside Club Spring Cup",
        ),
        (
            "tournament invite 3 Bo, Cy Young <cy@example.org>;\ndi@example.org and Bo\nThanks",
            "tournament invite 3 Bo cy@example.org di@example.org",
        ),
        (
            'tournament new round-robin vocare size 6, 8 players, called "Our Cup"',
            "tournament new round-robin vocare size 6 players 8 named Our Cup",
        ),
        ("tournament new ladder evoq named 「春」", "tournament new ladder evoq named 春"),
        ('tournament new ladder evoq named "A" v "B"', 'tournament new ladder evoq named "A" v "B"'),
        ("tournament say 3 Good luck!\nresign\n\nOlga", "tournament say 3 Good luck! resign"),
    ],
)
def test_ways_to_type_a_command(typed, meant):
    assert read(typed) == read(meant) == [meant]


@pytest.mark.parametrize(
    "typed",
    [
        "Join us on Friday",
        "Leave it to me",
        "Climb higher",
        "Tournament start is on Monday",
        "Tournament invite received",
    ],
)
def test_sentences_are_no_commands(typed):
    assert read(typed) == []


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("new swiss evoq named Cup", "round-robin, double-round-robin or ladder"),
        ("new ladder chess named Cup", "chess"),
        ("new ladder evoq", 'End the command with "named"'),
        ("new ladder evoq white named Cup", "'white' is unknown"),
        ("new ladder evoq players 1 named Cup", 'After "players", give a number from 2 to 256.'),
        ("new ladder evoq at-once 0 named Cup", 'After "at-once"'),
        ("new ladder evoq ends 2027-02-30 named Cup", "year, month and day"),
        ("new ladder evoq ends 1/2/2027 named Cup", "year, month and day"),
        ("new ladder evoq ends 30 June 2027 named Cup", "year, month and day"),
        (f"new ladder evoq named {'x' * 81}", "at most 80 characters"),
        ("score 1 2 2-0", "The result is 1-0, 0-1 or 1/2-1/2."),
        ("invite 1", "Name players or addresses"),
        ("say 1", "write what its players are to read"),
        ("start 1 now", "Give only the tournament's number"),
    ],
)
def test_what_is_wrong_is_named(typed, reason):
    with pytest.raises(Refusal) as refused:
        read(f"tournament {typed}")
    assert reason in refused.value.message


@pytest.mark.parametrize(
    ("typed", "with_options", "as_named"),
    [
        ("tournament new ladder evoq named Cup private", "private named Cup", '"Cup private"'),
        ("Tournament new ladder evoq named Cup, 8 players", "players 8 named Cup", '"Cup, 8 players"'),
        ("tournament new ladder evoq named 春 (ｕｎｒａｔｅｄ)", "unrated named 春", '"春 (ｕｎｒａｔｅｄ)"'),
        ("Please create an evoq ladder called Cup private", "private named Cup", '"Cup private"'),
        ("Create an evoq ladder named Cup by invitation", "private named Cup", "Cup by invitation"),
        ("Create an evoq ladder called Cup for 8 players", "players 8 named Cup", '"Cup for 8 players"'),
    ],
)
def test_a_name_that_ends_in_an_option_is_asked_about(club, typed, with_options, as_named):
    (question,) = Members(club, 0).send(ORGANISER, typed)
    choices = re.findall("Command: tournament new ladder evoq (.*)", question.text)
    assert (question.kind, club.rows("tournaments")) == ("confirm", [])
    assert (choices[0], choices[-1]) == (with_options, f"named {as_named}")


@pytest.mark.parametrize(("answer", "made"), [("1", ("Cup", True)), ("2", ("Cup private", False))])
def test_the_answer_says_whether_the_last_word_is_an_option(club, answer, made):
    (question,) = club.deliver(write(address("Olga"), "tournament new ladder evoq named Cup private"))
    assert "Cup" not in question.text  # it goes to a stranger
    (again,) = club.reply(question, "yes", From=question.to)
    club.reply(again, answer, From=question.to)
    assert [(row.name, row.is_private) for row in club.rows("tournaments")] == [made]


@pytest.mark.parametrize(
    "name", ['"Cup private"', "「Cup private」", "Private", "Private Cup", "Best players"]
)
def test_a_name_that_is_quoted_or_only_has_an_options_word_is_taken_as_it_is(club, name):
    Members(club, 0).send(ORGANISER, f"tournament new ladder evoq named {name}")
    assert [(row.name, row.is_private) for row in club.rows("tournaments")] == [(name.strip('"「」'), False)]


def test_the_operator_is_asked_too_unless_the_name_is_one_argument(club):
    asked = club.pbem("tournament", "new", "ladder", "evoq", "named", "Cup", "private")
    assert (asked.exit_code, "tournament new ladder evoq private named Cup" in asked.output) == (1, True)
    club.pbem("tournament", "new", "ladder", "evoq", "named", "Cup private")
    assert [row.name for row in club.rows("tournaments")] == ["Cup private"]


def test_what_cannot_be_done(club):
    members = Members(club, 3)
    assert "There is no tournament 9." in members.refused("Ada", "join 9")
    assert "There is no tournament for which" in members.refused("Ada", "join")
    assert "must be in the future" in members.refused(
        "Ada", "tournament new ladder evoq ends 2026-02-28 named X"
    )
    members.open(joining=["Ada"])
    assert "needs two players" in members.refused(ORGANISER, "tournament start 1")
    assert "already" in members.refused("Ada", "join 1")
    assert "no ladder" in members.refused("Ada", "climb 1")
    assert "You are not in" in members.refused("Bo", "leave 1")
    for name in ("Bo", ORGANISER):
        members.send(name, "join 1")
    members.send(ORGANISER, "tournament start 1")
    for text in ("start 1", "cancel 1", "invite 1 Cy", "say 1 Hello", "score 1 1 1-0"):
        assert "Only the organiser" in members.refused("Ada", f"tournament {text}")
    own = members.running(ORGANISER)[0].id
    assert "only the server's operator" in members.refused(ORGANISER, f"tournament score 1 {own} 1-0")
    assert "is not a game of tournament 1" in members.refused(ORGANISER, "tournament score 1 99 1-0")
    assert "started already" in members.refused(ORGANISER, "tournament start 1")
    assert club.pbem("tournament", "score", 1, own, "1-0").exit_code == 0
    assert club.game(own).result == "1-0"


def test_without_a_number_the_answered_tournament_is_meant_or_the_only_one(club):
    members = Members(club, 2)
    members.open(joining=[])
    members.send(ORGANISER, "tournament new ladder vocare named Rungs")
    assert '"join 1" or "join 2"' in members.refused("Ada", "join")
    (shown,) = members.send("Ada", "standings 2")
    club.reply(shown, "join", From=shown.to)
    assert members.send("Ada", "standings")[0].headers["X-PBEM-Tournament"] == "2"
    members.send("Ada", "join")
    assert members.order() == ["Ada"]
    (game,) = to("Ada", members.send("Ada", "challenge bot evoq white"))
    assert '"leave 1" or "leave 2"' in club.reply(game, "leave", From=game.to)[0].text


def test_a_private_tournament_takes_those_who_are_invited(club):
    members = Members(club, 3)
    mails = members.send(
        ORGANISER,
        "tournament new round-robin evoq private named Spring Cup\ntournament invite Ada Bo zoe@example.com",
    )
    ada, bo, zoe = (mail for mail in mails if mail.kind == "invite")
    assert ["Spring Cup" in mail.text + mail.html for mail in (ada, zoe)] == [True, False]
    assert zoe.headers["X-PBEM-Tournament"] == "1"
    assert "only if its organiser invites you" in members.refused("Cy", "join 1")
    club.reply(ada, "accept", From=ada.to)
    assert "You have not joined" in club.reply(bo, "decline", From=bo.to)[0].text
    assert "Spring Cup" in club.reply(zoe, "join", From=f"Zoe <{zoe.to}>")[0].text
    assert members.order() == ["Ada", "Zoe"]
    members.send(ORGANISER, "tournament start")
    assert club.rows("invitees") == []


def test_a_private_series_stays_open_to_the_same_players(club):
    members = Members(club, 3)
    members.open("round-robin evoq private repeat players 2", joining=[])
    members.send(ORGANISER, "tournament invite 1 Ada Bo")
    for name, number in [("Ada", 1), ("Bo", 1), ("Ada", 2)]:
        members.send(name, f"join {number}")
    assert members.table(2) == [(1, "Ada", 0)]
    members.refused("Cy", "join 2")


def test_an_organisers_limits_and_blocks(club):
    members = Members(club, 1)
    members.send(ORGANISER, "\n".join(f"tournament new ladder evoq named L{number}" for number in range(20)))
    assert "at most 20 tournaments" in members.refused(ORGANISER, "tournament new ladder evoq named More")
    members.send(ORGANISER, "\n\n".join(f"tournament say 1 word {number}" for number in range(20)))
    assert "20" in members.refused(ORGANISER, "tournament say 2 more")
    members.send(ORGANISER, "block Ada")
    members.refused("Ada", "join 1")


def test_invitations_respect_blocks_stops_and_the_limit_on_new_addresses(club):
    members = Members(club, 3)
    members.open(joining=[])
    members.send("Ada", "block Olga")
    members.send("Bo", "stop")
    assert [mail.to for mail in members.send(ORGANISER, "tournament invite 1 Ada Bo Cy")] == [
        address("Cy"),
        address(ORGANISER),
    ]
    (again,) = members.send(ORGANISER, "tournament invite 1 Cy")
    assert "No invitation went to Cy." in again.text
    strangers = [f"s{number}@example.com" for number in range(11)]
    command = f"tournament invite 1 {' '.join(strangers)}"
    answer, *invitations = members.send(ORGANISER, command)
    assert (len(invitations), "invite s10@example.com tomorrow" in answer.text) == (10, True)
    assert "10 new addresses a day" in members.refused(ORGANISER, command)
    club.wait(hours=25)
    assert [mail.to for mail in members.send(ORGANISER, command)] == [address(ORGANISER), strangers[-1]]
    strangers = [f"t{number}@example.com" for number in range(11)]
    assert club.pbem("tournament", "invite", 1, *strangers).exit_code == 0
    assert sorted(mail.to for mail in club.run()) == sorted(strangers)


def test_where_only_members_play_only_the_operator_invites_strangers(new_club):
    club = new_club(PBEM_MEMBERS_ONLY="1")
    members = Members(club, 0)
    members.open()
    members.refused(ORGANISER, "tournament invite 1 zoe@example.com")
    club.pbem("tournament", "invite", 1, "zoe@example.com")
    club.reply(*club.run(), "accept", From="Zoe <zoe@example.com>")
    assert members.order() == ["Zoe"]


def test_an_organisers_words_reach_the_entrants_who_want_them(club):
    members = Members(club, 5)
    members.open(joining=["Ada", "Bo", "Cy", "Di"])
    for name, text in [("Bo", "block Olga"), ("Cy", "stop"), ("Di", "digest on")]:
        members.send(name, text)
    ada, _ = members.send(ORGANISER, "tournament say 1 <b>Prizes</b> at {name}'s")
    assert "<b>Prizes</b> at {name}'s" in ada.text
    assert "<b>Prizes" not in ada.html
    club.reply(*members.send("Ada", "delete account"), "yes")
    (digest,) = club.after(days=1)
    assert (digest.to, digest.kind, "Prizes" in digest.text) == (address("Di"), "digest", True)


def test_an_organiser_hears_if_nobody_has_joined_to_read_their_words(club):
    members = Members(club, 1)
    members.open(joining=[ORGANISER])
    members.send("Ada", "tournament join 1")
    assert "on their way" in words(ORGANISER, members.send(ORGANISER, "tournament say 1 Hello"))
    members.send("Ada", "tournament leave 1")
    assert "went to nobody" in words(ORGANISER, members.send(ORGANISER, "tournament say 1 Hello?"))


def test_no_name_goes_to_a_stranger(club):
    members = Members(club, 0)
    members.open()
    for text in ("tournaments", "standings 1", "join 1", "tournament new ladder evoq named Spring Cup"):
        (answer,) = club.deliver(write("zoe@example.com", text))
        assert answer.kind != "refused"
        assert "Spring" not in answer.text + answer.html
    assert "Spring Cup" in words(ORGANISER, members.send(ORGANISER, "tournaments"))


def test_the_operators_commands(club):
    Members(club, 3)

    def run(*arguments):
        return club.pbem("tournament", *arguments).output

    assert "Tournament 1 is open" in run("new", "round-robin", "evoq", "at-once", 1, "named", "Spring Cup")
    assert "Error: The option 'white' is unknown" in run("new", "ladder", "evoq", "white", "named", "X")
    run("join", 1, "Ada", "Bo", address("Cy"))
    assert "1  Spring Cup  (Round robin, EVOQ!, open, 3 players)" in run("list")
    run("start", 1)
    run("say", 1, "Play", "up!")
    run("leave", 1, "Cy")
    assert "1. Ada: 1 point" in run("standings", 1)
    assert 'The operator says: "Play up!"' in words("Bo", club.run())
    assert "cancelled" in run("cancel", 1)
    assert run("start", 2) == "Error: There is no tournament 2.\n"


def test_the_organisers_page(club):
    """Each row of its season is a new mail, or a reply to the writer's newest."""
    page = (ROOT / "docs/tournaments.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (\w+) \| (Writes|Replies) \| `(.*)` \| (.*) \|$", page, re.MULTILINE)
    for name, how, typed, answer in rows:
        sender, text = f"{name} <{address(name)}>", typed.replace("`<br>`", "\n")
        newest = to(name, club.sent)[-1:]
        mails = (
            club.reply(*newest, text, From=sender) if how == "Replies" else club.deliver(write(sender, text))
        )
        assert "refused" not in {mail.kind for mail in mails}, typed
        assert all(quoted in words(name, mails) for quoted in re.findall(r"\*(.*?)\*", answer)), typed
    assert Members(club, 0).table() == [(1, "Bo", 1.5), (2, "Cy", 1), (3, "Ada", 0.5)]
    commands = re.findall(r"^pbem (tournament .*)$", page, re.MULTILINE)
    assert [club.pbem(*shlex.split(each)).exit_code for each in commands] == [0] * 4
