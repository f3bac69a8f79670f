"""No answer shows whose an address is."""

import re

import pytest

from tests.support.tournaments import ORGANISER, Members, address, to

pytestmark = pytest.mark.sqlite_only

# Ada is on the ladder above Olga, and seeks a game. Di is invited by name.
PEOPLE = ["Ada", "Bo", "Di", "Nobody"]


@pytest.fixture
def members(club):
    members = Members(club, 4)
    members.open("ladder evoq", joining=["Ada", ORGANISER])
    members.send("Ada", "seek evoq")
    members.send(ORGANISER, "tournament invite 1 Di")
    return members


def answer(members, text):
    """Olga's mail, with any question confirmed, and without keys and the like."""
    mails = to(ORGANISER, members.send(ORGANISER, text))
    if mails[0].kind == "confirm":
        mails += to(ORGANISER, members.club.reply(mails[0], "yes", From=address(ORGANISER)))
    return [(mail.kind, re.sub(r"[a-z0-9]{18,}|\S+@\S+", "", " ".join(mail.text.split()))) for mail in mails]


def test_every_command_that_takes_an_address_answers_alike_for_all(members):
    commands = ["climb 1 {}", "seek evoq with {}", "challenge {} evoq", "tournament invite 1 {}"]
    for command in [*commands, "tournament invite 1 {}", "address add {}", "block {}", "unblock {}"]:
        members.club.wait(days=1)
        first, *others = (answer(members, command.format(address(name))) for name in PEOPLE)
        assert others == [first] * len(others), command
    assert members.running() == []


@pytest.mark.parametrize("command", ["challenge {} evoq", "tournament invite 1 {}"])
def test_a_players_address_is_not_new_and_so_is_not_limited(club, command):
    members = Members(club, 1)
    members.open(joining=[])
    members.send(ORGANISER, "\n\n".join(command.format(f"new{each}@example.com") for each in range(10)))
    assert "10 new addresses a day" in members.refused(ORGANISER, command.format(address("Nobody")))
    assert [mail.kind for mail in to("Ada", members.send(ORGANISER, command.format(address("Ada"))))] == [
        "invite"
    ]


@pytest.mark.parametrize(("who", "is_named"), [("Ada", True), (address("Ada"), False)])
def test_whoever_declines_is_named_only_if_they_were_invited_by_name(club, who, is_named):
    (invitation,) = to("Ada", Members(club, 1).send(ORGANISER, f"challenge {who} evoq"))
    (declined,) = to(ORGANISER, club.reply(invitation, "decline", From=invitation.to))
    assert ("declined your challenge" in declined.text, "Ada" in declined.text) == (True, is_named)
