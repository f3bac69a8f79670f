"""The core works without any one feature, and a feature uses only those that it declares."""

import re
from urllib.error import HTTPError

import pytest

from pbem import settings
from pbem.settings import FEATURES, SettingsError
from tests.cli.test_commands import start_game
from tests.support.mailapp import reply
from tests.support.process import ROOT
from tests.support.setup import SETUP

BY_NAME = dict(zip(FEATURES, SETUP.features, strict=True))
FEATURE_WORD = re.compile(
    r"(?<![a-z])(?:archive|bot|review|exercise|tournament|digest|club|demo|ladder|puzzle|lesson|explorer)(?=s?(?![a-z]))",
    re.IGNORECASE,
)
# A digest that is a hash or a MIME type, and the club as the people whom the server is for.
OTHER_SENSE = re.compile(
    r"""[._"/]digest|digest(?= =|,|_size)|limits, digest|club_name|(?:the|this|trans) club|[."]club|{{ club"""
)
# The reserved name, a stored value, and a released argument of `create_app`.
MUST_STAY = {("accounts.py", "bot"), ("events.py", "bot"), ("app.py", "demo")}


def with_dependants(name):
    gone = [name]
    for other, feature in BY_NAME.items():
        if other != name and not set(feature.needs).isdisjoint(gone):
            gone.append(other)
    return gone


def dead_links(server, path):
    page, dead = server.get(path).decode(), []
    for link in set(re.findall(r'(?:href|src)="(/[^"#]*)', page)):
        try:
            server.get(link.replace("&amp;", "&"))
        except HTTPError as error:
            dead.append((link, error.code))
    return dead


@pytest.mark.parametrize("gone", [*map(with_dependants, FEATURES), FEATURES], ids=[*FEATURES, "all"])
def test_without_a_feature_the_server_starts_and_plays_a_game_by_mail(launch, relay, gone):
    command = ("tests.support.without", ",".join(gone), "serve")
    server = launch(*command, PBEM_RELAY=relay.url, PYTHONPATH=str(ROOT))
    mails = start_game(server, relay, "evoq white")
    for typed in ("C@e3", "I'll move my siren from d8 to d6", "Ud1-d3", "I resign"):
        server.send(reply(next(mail for mail in mails if mail.kind == "turn"), typed))
        if typed == "I resign":
            server.send(reply(*relay.take(1), "yes"))
        mails = relay.take(2)
    assert [mail.kind for mail in mails] == ["finished", "finished"]
    assert "1. C@e3 Sd8-d6 2. Ud1-d3 1-0" in server.get("/games/1.pgn").decode()
    assert dead_links(server, "/") + dead_links(server, "/games/1") == []

    server.send(reply(mails[0], "help all"))
    listed = set(re.findall(r"^- (\w+)", relay.take(1)[0].text, re.MULTILINE))
    of_features = {verb.name: name for name, each in BY_NAME.items() for verb in each.verbs if verb.summary}
    del of_features["challenge"]  # the core's, which the bot extends
    assert listed & set(of_features) == {verb for verb, name in of_features.items() if name not in gone}
    assert (server.stop(), "ERROR" in server.output) == (0, False), server.output


def test_every_folder_is_on_the_list():
    assert {path.parent.name for path in (ROOT / "pbem/features").glob("*/__init__.py")} == set(FEATURES)


@pytest.mark.parametrize("name", FEATURES)
def test_a_feature_imports_only_those_that_it_declares(name):
    source = "".join(path.read_text("utf-8") for path in (ROOT / "pbem/features" / name).rglob("*.py"))
    imported = set(re.findall(r"^from pbem\.features(?:\.| import )([a-z]+)", source, re.MULTILINE))
    assert imported - {name} <= set(BY_NAME[name].needs)


def test_the_core_names_no_feature():
    folders = [f"pbem/{name}" for name in ("db", "play", "mail", "web")] + ["templates/web", "templates/mail"]
    paths = [path for folder in folders for path in (ROOT / folder).rglob("*.*")]
    sources = [path for path in paths if path.suffix in (".py", ".html", ".txt", ".js", ".css")]
    naming = {
        (path.name, line.strip())
        for path in sources
        if "migrations" not in path.parts
        for line in path.read_text().splitlines()
        if FEATURE_WORD.search(OTHER_SENSE.sub("", line))
    }
    assert ({(name, FEATURE_WORD.search(line)[0]) for name, line in naming}, len(naming)) == (MUST_STAY, 5)


def test_a_feature_that_lacks_one_that_it_needs_is_named(monkeypatch):
    monkeypatch.setattr(settings, "FEATURES", ["reviews"])
    with pytest.raises(SettingsError, match="reviews needs bot"):
        settings.load_features()


def test_without_the_bot_its_name_is_no_opponent_and_stays_reserved(launch, relay):
    command = ("tests.support.without", ",".join(with_dependants("bot")), "serve")
    server = launch(*command, PBEM_RELAY=relay.url, PYTHONPATH=str(ROOT))
    mail = start_game(server, relay, "evoq white")[0]
    for typed in ("challenge bot evoq", "name bot"):
        server.send(reply(mail, typed))
        assert relay.take(1)[0].kind == "refused"
    server.send(reply(mail, "help all"))
    assert not re.search(r"\bbot\b", relay.take(1)[0].text)
