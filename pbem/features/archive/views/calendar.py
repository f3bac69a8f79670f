"""Serves a player's deadlines as an iCalendar feed, for a calendar app to subscribe to."""

from datetime import datetime, timedelta
from gettext import NullTranslations
from urllib.parse import quote

from flask import Blueprint
from flask.typing import ResponseReturnValue
from icalendar import Calendar, Event

from notation.messages import msg
from pbem import languages
from pbem.db import Connection
from pbem.features.archive import exporting
from pbem.features.archive.views import players as player_pages
from pbem.play.accounts import players
from pbem.play.accounts.players import Player
from pbem.play.actions.following import Overview
from pbem.play.clocks import vacations
from pbem.play.games import games
from pbem.play.games.games import StoredGame
from pbem.play.notices import status_words
from pbem.play.notices.notices import Notice
from pbem.play.queues import delays
from pbem.play.report import Link, Report
from pbem.web.context import site
from pbem.web.downloads import download
from pbem.web.language import visitor_language

blueprint = Blueprint("calendar", __name__)


@blueprint.get("/players/<name>.ics")
def deadlines(name: str) -> ResponseReturnValue:
    """Serves an event for each game in which a player has a deadline."""
    settings, now, words = site().settings, site().clock(), languages.catalogue(visitor_language())
    with site().database.read() as db:
        player = players.by_name(db, name)
        events = _events(db, player, now, words) if player else []
    if player is None:  # a name from an imported record may itself end in .ics
        return player_pages.player(f"{name}.ics")
    title = msg("{club}: deadlines of {name}", club=settings.name, name=player.name).say(words)
    calendar = Calendar()
    calendar.add("version", "2.0")
    calendar.add("prodid", "-//pbem//deadlines//EN")
    calendar.add("x-wr-calname", title)
    calendar.add("x-published-ttl", "PT1H")
    for event in events:
        calendar.add_component(event)
    return download(calendar.to_ical(), "text/calendar; charset=utf-8", "deadlines.ics", "inline")


def link_in_mail(notice: Notice) -> Report | None:
    """Returns the link to its reader's calendar for the answer to `games`, and None for any other mail."""
    for event in notice.events:
        if isinstance(event, Overview):
            link = Link(msg("Your deadlines as a calendar"), f"/players/{quote(event.name)}.ics")
            return Report([], links=[link])
    return None


def _events(db: Connection, player: Player, now: datetime, words: NullTranslations) -> list[Event]:
    waiting = [game for game in games.running(db, player) if game.to_move == player]
    if not waiting:
        return []
    statuses, changed = exporting.of(db, waiting, now), _last_changed(db, player, waiting, now)
    return [
        _event(game, player, deadline, changed[game.id], words)
        for game in waiting
        if (deadline := statuses[game.id].deadline)
    ]


def _last_changed(
    db: Connection, player: Player, waiting: list[StoredGame], now: datetime
) -> dict[int, datetime]:
    """Returns, by game number, the last moment at which a turn, a pause or a vacation moved its deadline."""
    pauses, by_vacation = delays.of_sides_to_move(db, waiting, now), vacations.last_changed(db, player)
    changed = {}
    for game in waiting:
        ends = (pause.end or now for pause in pauses[game.id])
        changed[game.id] = max(
            game.updated_at, by_vacation or game.updated_at, *(end for end in ends if end <= now)
        )
    return changed


def _event(
    game: StoredGame, player: Player, deadline: datetime, changed: datetime, words: NullTranslations
) -> Event:
    """Returns the event for a game's deadline. Its UID lasts the whole game, and its SEQUENCE only rises."""
    site_url = site().settings.site_url
    summary = msg("Deadline for your move: {game}", game=status_words.title(game))
    event = Event()
    event.add("uid", f"game-{game.id}-player-{player.id}@{site().settings.domain}")
    event.add("sequence", max(0, (changed - game.started_at) // timedelta(seconds=1)))
    event.add("dtstamp", changed)
    event.add("dtstart", deadline.replace(microsecond=0))
    event.add("summary", summary.say(words))
    event.add("url", f"{site_url}/games/{game.id}")
    event.add("transp", "TRANSPARENT")  # it makes nobody busy
    return event
