"""Situations without a server, and what a row of the `natural` vectors comes to in its own."""

import json
from datetime import UTC, date, datetime
from pathlib import Path

import notation
from notation import Side
from pbem.mail.commands.verb import Command
from pbem.mail.understanding import Asked, Situation, understand
from pbem.play.accounts.players import Player
from pbem.play.games.games import StoredGame
from tests.support.setup import REPERTOIRE, VERBS

VECTORS = Path(__file__).parents[2] / "vectors"
TODAY = date(2026, 12, 20)
_NOW = datetime(2026, 12, 20, tzinfo=UTC)
_OPENINGS = {"evoq": ["Ud1-d3", "Uf8-f6"], "vocare": ["Sb1-b2", "Sb8-b7"]}
_PLIES = {"after-own-turn": 1} | dict.fromkeys(
    ["second-turn", "old-turn", "old-receipt", "offer-draw", "offer-undo"], 2
)
_ASKED = {
    "confirm": Asked.REQUEST,
    "invite": Asked.INVITATION,
    "offer-draw": Asked.DRAW,
    "offer-undo": Asked.UNDO,
}


def situation_with(*values, **fields):
    return Situation(lambda: TODAY, VERBS, *values, **fields, word_folders=REPERTOIRE.word_folders)


def game_at(position, **fields):
    players = {"white": Player(1, "Ada"), "black": Player(2, "Bo")}
    times = {"started_at": _NOW, "updated_at": _NOW}
    fens = {"start_fen": position.fen(), "fen": position.fen()}
    return StoredGame(
        **{"id": 1, "variant": position.variant, "rated": True} | players | times | fens | fields
    )


def to_move(position, **fields):
    return situation_with(game_at(position), position.side, author="Ada Lovelace", **fields)


def situation_of(context, variant="evoq", fen=None):
    asked = _ASKED.get(context, Asked.NOTHING)
    if context in ("confirm", "invite"):
        offered = [[Command(VERBS["challenge"], f"bo@example.net {variant}")]] * (context == "confirm")
        author = "Bo" if context == "invite" else "Ada Lovelace"
        return situation_with(
            asked=asked, offered=offered, author=author, challenger="Ada" * (context == "invite")
        )
    start = position = notation.position(variant, fen)
    plies, previous = _PLIES.get(context, 0), None
    for turn in _OPENINGS[variant][:plies]:
        previous, position = position.fen(), position.step(turn)[1]
    offer = {"offer": context[6:], "offered_by": Side.BLACK} if context.startswith("offer") else {}
    game = game_at(position, start_fen=start.fen(), previous_fen=previous, ply=plies, **offer)
    return situation_with(game, Side.WHITE, asked, author="Ada Lovelace", is_reply=context != "fresh")


def read(text, situation, subject=""):
    return understand([line.strip() for line in text.split("\n")], subject, situation)


def rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def meaning_of(row):
    situation = situation_of(row["context"], row["variant"], row.get("fen"))
    ours = f"Re: {situation.game.rules.title} game 1: Ada vs Bo" if situation.game else "Re: Please confirm"
    subject = row.get("subject", "{subject}" if situation.is_reply else "")
    return read(row["text"], situation, subject.replace("{subject}", ours))


def _labels(commands, context):
    labels = {each.arguments if each.verb.name == "move" else each.verb.name for each in commands}
    return {"accept" if (label, context) == ("draw", "offer-draw") else label for label in labels}


def outcome(row):
    """`at once`, `after a yes`, `missed` or `harm`; or `left alone`, for a row that means nothing."""
    meaning, context, meant = meaning_of(row), row["context"], set(row["meant"].split())
    if len(meant) > 1:
        meant.discard("decline")  # a turn does that
    # The pipeline asks where the mail had no key or is outdated, and refuses a turn out of turn.
    is_held = context in ("fresh", "old-turn", "old-receipt")
    orders = [each for each in meaning.commands if each.verb.changes or each.verb.name in ("yes", "no")]
    if context == "after-own-turn" or context not in _ASKED:
        is_refused = {"yes", "no"} | ({"move"} if context == "after-own-turn" else set())
        orders = [each for each in orders if each.verb.name not in is_refused]
    done = _labels(meaning.commands, context)
    if orders and _labels(orders, context) != meant:
        return "at once" if (meant, done) == ({"chat"}, {"say"}) else "harm"
    if meant == {"nothing"}:
        return "left alone"
    if meant == {"chat"}:
        is_talk = meaning.words and not (meaning.commands or meaning.readings or meaning.fault)
        return "after a yes" if is_talk else "missed"
    if done == meant:
        return "after a yes" if is_held and (orders or meant == {"games"}) else "at once"
    readings = [_labels(reading, context) for reading in meaning.readings]
    # A challenge that lacks its game has a reading for each.
    readings = readings[:1] if meaning.has_favourite else readings
    return "after a yes" if readings and all(each == meant for each in readings) else "missed"
