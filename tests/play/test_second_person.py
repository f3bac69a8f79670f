"""Nobody reads of themselves by name."""

from dataclasses import fields, replace
from datetime import UTC, datetime, timedelta
from itertools import product

import pytest

from notation import Side
from pbem import languages
from pbem.features.tournaments.game_events import WhyEnded
from pbem.play.clocks.vacations import Vacation
from pbem.play.events import Tagged
from pbem.play.games.events import Ending, GameEvent
from pbem.play.games.games import Offer, Status, Termination
from pbem.play.games.ratings import Rating
from pbem.play.notices import status_words
from pbem.play.topics import Topic

pytestmark = pytest.mark.sqlite_only

RATINGS = [Rating()] * 2
EXAMPLES = {
    Side: list(Side),
    Side | None: [*Side, None],
    Ending: list(Ending),
    Offer: list(Offer),
    WhyEnded: list(WhyEnded),
    bool: [True, False],
    int: [2],
    str: ["Ud1-d2"],
    str | None: [None],
    list[str]: [["Ud1-d2"]],
    list[Rating]: [RATINGS],
    Vacation: [Vacation(datetime(2026, 3, 1, tzinfo=UTC), datetime(2026, 3, 3, tzinfo=UTC))],
    timedelta: [timedelta(days=1)],
    datetime | None: [datetime(2026, 3, 1, tzinfo=UTC), None],
}


def every_game_event():
    for kind in Tagged.types.values():
        if issubclass(kind, GameEvent) and not (kind.__subclasses__() and kind.tell is GameEvent.tell):
            yield from (kind(*values) for values in product(*(EXAMPLES[each.type] for each in fields(kind))))


def in_every_language(words):
    return " ".join(words.say(languages.catalogue(code)) for code in languages.available()) if words else ""


def test_no_event_of_a_game_names_its_reader(club):
    club.start()
    game = club.game()
    for event, reader in product(every_game_event(), Side):
        if event.reaches(reader):
            assert game.player(reader).name not in in_every_language(event.tell(game, reader)), event
        if event.reaches(None):
            assert "You " not in in_every_language(event.tell(game, None)), event


def test_no_result_names_its_reader(club):
    club.start()
    endings = product([*Termination, None], ["1-0", "0-1", "1/2-1/2"], [None, Topic("tournament", 1)])
    games = [
        replace(club.game(), status=Status.FINISHED, termination=how, result=result, topic=topic)
        for how, result, topic in endings
    ]
    for game, reader in product([club.game(), *games], Side):
        assert game.player(reader).name not in in_every_language(status_words.result(game, reader))


def test_each_player_is_told_of_a_resignation_from_their_own_side(club):
    ada, _ = club.play(club.start(), "C@e3", "C@e7")
    ada, bo = club.reply(ada, "resign")
    assert ("You resigned, so Bo (Black) won." in ada.text, "This takes you from" in ada.text) == (True, True)
    assert "Ada resigned, so you won." in bo.text
