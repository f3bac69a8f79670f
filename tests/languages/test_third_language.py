"""A language is data alone. A copy of the server gets a little Esperanto, and no change to its Python."""

import re
import shutil
import tomllib

import pytest

from pbem.features.bot.understanding import LEVEL_STEP
from pbem.features.digest.commands import TimeRole
from pbem.features.tournaments.understanding import OwnRole
from pbem.mail.understanding.lexicon import NOT_ROLES, Role
from tests.cli.test_commands import start_game
from tests.support.mailapp import CY, reply, write
from tests.support.process import ROOT

pytestmark = pytest.mark.sqlite_only

ESPERANTO = {
    "pbem/locales/eo.po": r"""
msgid ""
msgstr ""
"Language: eo\n"
"Plural-Forms: nplurals=2; plural=(n != 1);\n"
"Content-Type: text/plain; charset=utf-8\n"

msgid "Your move against {name}"
msgstr "Via vico kontraŭ {name}"

msgid "{game} game {number}: {white} vs {black}"
msgstr "{game} partio {number}: {white} kontraŭ {black}"
""",
    "pbem/mail/parse/words/eo.toml": """
before_game_number = ['partio ?']
versus = ['kontraŭ']
""",
    "pbem/mail/understanding/words/eo.toml": r"""
detection.counted = '(?i)\b(?:saluton|mi|volas|kaj)\b'
filler = "mi"
on.question.yes.plain = "jes"
wish.resign = "mi kapitulacas"
""",
    "pbem/mail/understanding/words/turns/eo.toml": """
turn_lead = "la"
turn_preposition = { from = "de", to = "al" }
""",
    "pbem/features/digest/words/eo.toml": """
wish."digest on" = "unu mesaĝon tage"
""",
    "notation/evoq/words.toml": """
[eo]
piece.U = "unikorno[n]"
action.move = "movas"
""",
}


def language(mail):
    return re.search(r'<html lang="(\w+)"', mail.html)[1]


@pytest.fixture
def server(launch, relay, tmp_path):
    copy = tmp_path / "copy"
    for folder in ("pbem", "notation", "templates", "docs/rules"):
        shutil.copytree(ROOT / folder, copy / folder)
    for name, text in ESPERANTO.items():
        with (copy / name).open("a", encoding="utf-8") as file:
            file.write(text)
    return launch("pbem", "serve", PBEM_RELAY=relay.url, PYTHONPATH=str(copy))


def test_a_game_is_played_in_a_language_that_was_added_as_data(server, relay):
    def answers(mail, text, count):
        server.send(reply(mail, text))
        return relay.take(count)

    ada, _ = start_game(server, relay, "evoq white")
    (ada,) = answers(ada, "language esperanto", 1)
    assert language(ada) == "eo"

    _, bo = answers(ada, "Mi movas la unikornon de d1 al d3", 2)
    ada, bo = answers(bo, "Uf8-f6", 2)
    assert (ada.text.splitlines()[0], language(bo)) == ("Via vico kontraŭ Bo", "en")
    assert "partio 1: Ada kontraŭ Bo" in ada.message["Subject"]

    _, bo = answers(ada, "partio 1: C@e3", 2)
    ada, _ = answers(bo, "C@e7", 2)
    (question,) = answers(ada, "Mi kapitulacas", 1)
    ada, _ = answers(question, "Jes", 2)
    assert "1. Ud1-d3 Uf8-f6 2. C@e3 C@e7 0-1" in server.get("/games/1.pgn").decode()

    assert "The daily digest is on" in answers(ada, "Unu mesaĝon tage", 1)[0].text

    server.send(write(CY, "Saluton, mi volas ludi"))
    assert language(*relay.take(1)) == "eo"
    assert '<html lang="eo"' in server.get("/?lang=eo").decode()
    assert (server.stop(), "ERROR" in server.output) == (0, False), server.output


def test_every_word_list_has_a_known_name():
    paths = [*ROOT.glob("pbem/mail/understanding/words/*.toml"), *ROOT.glob("pbem/features/*/words/*.toml")]
    files = [tomllib.loads(path.read_text("utf-8")) for path in paths]
    names = {name for file in files for lists in (file, *file.get("on", {}).values()) for name in lists}
    assert names - {*Role, *OwnRole, *TimeRole, LEVEL_STEP} == {*NOT_ROLES}
