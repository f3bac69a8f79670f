"""No answer shows whether an address is a player's, or whose it is."""

import re

import pytest

from tests.support.tournaments import ORGANISER, Members, address, to

pytestmark = pytest.mark.sqlite_only

# Ada is on the ladder above Olga, and seeks a game. Bo blocks Olga, Cy has stopped, and Di is invited.
PEOPLE = ["Ada", "Bo", "Cy", "Di", "Nobody"]


@pytest.fixture(params=[False, True], ids=["open to all", "members only"])
def members(new_club, request):
    members = Members(new_club(PBEM_MEMBERS_ONLY=request.param), 4)
    members.open("ladder evoq", joining=["Ada", ORGANISER])
    for name, text in [("Ada", "seek evoq"), ("Bo", "block Olga"), ("Cy", "stop")]:
        members.send(name, text)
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
    assert not [
        mail for name in ("Bo", "Cy") for mail in to(name, members.club.sent) if mail.kind == "invite"
    ]


@pytest.mark.parametrize("command", ["challenge {} evoq", "tournament invite 1 {}"])
def test_the_days_limit_counts_a_players_address_like_any_other(club, command):
    members = Members(club, 1)
    members.open(joining=[])
    members.send(ORGANISER, command.format("Ada"))
    members.send(ORGANISER, "\n\n".join(command.format(f"new{each}@example.com") for each in range(10)))
    for name in ("Ada", "Nobody"):
        assert "10 new addresses a day" in members.refused(ORGANISER, command.format(address(name)))


def test_the_limit_on_mail_to_a_stranger_does_not_show(club):
    members = Members(club, 0)
    answers = [
        members.send(ORGANISER, f"challenge {address('Nobody')} vocare size {n}") for n in range(6, 12)
    ]
    assert [[mail.kind for mail in mails] for mails in answers] == [["invite", "info"]] * 5 + [["info"]]


def test_a_domain_that_mail_cannot_reach_is_refused_even_if_a_player_has_it(club):
    club.command("Cy <cy@intranet>", "seek evoq")
    assert "is not an address" in Members(club, 0).refused(ORGANISER, "challenge cy@intranet evoq")


@pytest.mark.parametrize(("who", "is_named"), [("Ada", True), (address("Ada"), False)])
def test_whoever_declines_is_named_only_if_they_were_invited_by_name(club, who, is_named):
    (invitation,) = to("Ada", Members(club, 1).send(ORGANISER, f"challenge {who} evoq"))
    (declined,) = to(ORGANISER, club.reply(invitation, "decline", From=invitation.to))
    assert ("declined your challenge" in declined.text, "Ada" in declined.text) == (True, is_named)
