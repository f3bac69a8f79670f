"""The list of tournaments, and each one's page, games and standings."""

import json
from typing import Any

from flask import Blueprint, Response, abort
from werkzeug.wrappers import Response as BaseResponse

from notation.messages import msg
from pbem.play.tournaments import cross_table
from pbem.play.tournaments.locked import Roster
from pbem.play.tournaments.scoring import FINAL
from pbem.store import Connection
from pbem.store.archive.entries import LARGEST_NUMBER
from pbem.store.archive.listing import Filter
from pbem.store.play import pairings, tournaments
from pbem.store.play.pairings import Entry
from pbem.store.play.tournaments import UNDER_WAY, Status, Tournament
from pbem.web.context import site
from pbem.web.parameters import number_parameter
from pbem.web.templating import render
from pbem.web.views import exports

_PAST_ON_A_PAGE = 40
_LADDER_RESULTS = 12

blueprint = Blueprint("tournaments", __name__)


@blueprint.get("/tournaments")
def listed() -> str:
    before = number_parameter("before")
    with site().database.read() as db:
        under_way = [] if before else tournaments.with_status(db, UNDER_WAY)
        past = tournaments.with_status(db, [Status.FINISHED, Status.CANCELLED], _PAST_ON_A_PAGE + 1, before)
    return render(
        "tournaments.html",
        joinable=[each for each in under_way if each.tournament.takes_entries],
        running=[each for each in under_way if not each.tournament.takes_entries],
        past=past[:_PAST_ON_A_PAGE],
        has_older=len(past) > _PAST_ON_A_PAGE,
        is_first_page=not before,
    )


def _find(db: Connection, number: int) -> Tournament:
    found = tournaments.get(db, number) if number <= LARGEST_NUMBER else None
    return found or abort(404, msg("There is no tournament {number}.", number=number))


def _in_order(entries: list[Entry]) -> list[Entry]:
    """Those with a place, or before the start all, in the order of joining."""
    placed = sorted((each for each in entries if each.place), key=lambda each: each.place or 0)
    return placed or [each for each in entries if each.is_in]


@blueprint.get("/tournaments/<int:number>")
def page(number: int) -> str:
    """It has one group's cross-table and boards, so that it stays quick however many play."""
    with site().database.read() as db:
        tournament = _find(db, number)
        members = pairings.members(db, number)
        shown = _ladder(db, number) if tournament.is_ladder else _round_robin(db, tournament)
    entries = shown.pop("entries")
    return render(
        "tournament.html",
        tournament=tournament,
        entries=_in_order(entries),
        by_player={each.player.id: each for each in entries},
        entrants=sum(each.staying for each in members),
        members=members,
        **shown,
    )


def _ladder(db: Connection, number: int) -> dict[str, Any]:
    latest = pairings.latest(db, number, _LADDER_RESULTS)
    return {
        "entries": pairings.entries_of(db, number),
        "live": [each for each in latest if each.is_running],
        "results": [each for each in latest if not each.is_running],
    }


def _round_robin(db: Connection, tournament: Tournament) -> dict[str, Any]:
    """The group that is asked for, or else the final, or else the first."""
    number = tournament.id
    groups, group = pairings.groups(db, number), number_parameter("group")
    if group is None:
        group = min(groups, default=1)
    elif group not in groups:
        abort(404, msg("This tournament has no group {number}.", number=group))
    played = pairings.of_group(db, number, group)
    rows = cross_table.rows(played)
    top = len(rows) if group == FINAL else int(tournament.status is Status.FINISHED)  # finalists, or winners
    return {
        "entries": pairings.entries_in(db, number, group, top),
        "groups": groups if len(groups) > 1 else None,
        "group": group,
        "rows": rows,
        "live": [each for each in played if each.is_running],
    }


@blueprint.get("/tournaments/<int:number>.pgn")
def records(number: int) -> Response:
    with site().database.peek() as db:
        _find(db, number)
    return exports.streamed_records(Filter(tournament=number), f"tournament-{number}.pgn")


@blueprint.get("/tournaments/<int:number>.json")
def as_json(number: int) -> BaseResponse:
    with site().database.read() as db:
        tournament, roster = _find(db, number), Roster(db, number)
    names = {player: entry.player.name for player, entry in roster.by_player().items()}
    standings = [
        {"place": each.place or at, "name": each.player.name, "points": each.points, "left": not each.is_in}
        for at, each in enumerate(_in_order(list(roster.entries.values())), 1)
    ]
    games = [
        {
            "group": None if tournament.is_ladder else each.group_number or "final",
            "round": each.round,
            "white": names[each.white_id],
            "black": names[each.black_id],
            "game": each.game_id,
            "result": each.result,
            "forfeit": each.forfeit is not None,
        }
        for each in roster.pairings.values()
    ]
    values: dict[str, Any] = {
        "number": number,
        "name": tournament.name,
        "format": tournament.format,
        "variant": tournament.terms.variant,
        "status": tournament.status,
        "ends": tournament.ends_at and tournament.ends_at.isoformat(),
        "standings": standings,
        "pairings": games,
    }
    text = f"{json.dumps(values, ensure_ascii=False)}\n"
    return exports.download(text, "application/json", f"tournament-{number}.json", "inline")
