"""What the rows of `tests/vectors/club-words*.jsonl` come to. Run on a file, it prints the figures."""

import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import notation
from notation import Side
from pbem.features.tournaments.store import Format, Tournament, number_in
from pbem.features.tournaments.store import Status as TournamentStatus
from pbem.features.tournaments.understanding import Finder
from pbem.mail.commands.verb import Command
from pbem.mail.understanding import Asked
from pbem.mail.understanding.meaning import WishFinder
from pbem.play.accounts.players import Player
from pbem.play.games.games import Status
from pbem.play.games.terms import Terms
from tests.mail.understanding.situations import VECTORS, game_at, read, rows, situation_of, situation_with
from tests.support.setup import VERBS

ROWS = [row for path in sorted(VECTORS.glob("club-words*.jsonl")) for row in rows(path)]
CUP = Tournament(id=3, name="Winter Cup", format=Format.ROUND_ROBIN, terms=Terms("evoq"))
_LADDER = Tournament(
    id=4, name="The Rungs", format=Format.LADDER, terms=Terms("vocare"), status=TournamentStatus.RUNNING
)


def in_club(entered=(), shown=None, ladder_name=_LADDER.name, **fields):
    finder = Finder(None, None)
    finder.has_stopped_mail = False
    finder.under_way, finder.entered = [replace(_LADDER, name=ladder_name), CUP], entered
    known = {"author": "Ada Lovelace", "finders": [finder], "topic": shown and shown.topic}
    return situation_with(**known | fields)


_CLUB = in_club()


def _at_the_board(**fields):
    return replace(_CLUB, game=game_at(notation.position("evoq"), **fields), side=Side.WHITE)


def _practising(*occasions, **fields):
    finder = WishFinder()
    finder.occasions = lambda situation: set(occasions)
    return replace(_at_the_board(id=0, **fields), is_practice=True, finders=[finder, *_CLUB.finders])


SITUATIONS = {
    "fresh": replace(_CLUB, is_reply=False),
    "announcement": _CLUB,
    "entry": in_club(shown=CUP, asked=Asked.INVITATION, offered=[[Command(VERBS["join"], "3")]], author="Bo"),
    "news": in_club(shown=CUP),
    "entrant": in_club([3], CUP),
    "ladder": in_club([4], _LADDER),
    "match": in_club([3], CUP, game=game_at(notation.position("evoq"), topic=CUP.topic), side=Side.WHITE),
    "turn": _at_the_board(),
    "finished": _at_the_board(status=Status.FINISHED),
    "bot": _at_the_board(black=Player(3, "bot", is_program=True)),
    "puzzle": _practising("exercise", "puzzle"),
    "solved": _practising("solved", status=Status.FINISHED),
    "invite": situation_of("invite"),
    "offer-draw": situation_of("offer-draw"),
}


def _label(commands, situation):
    """As the rows have it: the answered tournament needs no number, and to accept it is to join."""
    label, shown = " + ".join(map(str, commands)), number_in(situation.topic)
    if shown and label in ("accept", *(f"{verb} {shown}" for verb in ("join", "leave", "standings"))):
        return label.split()[0].replace("accept", "join")
    return label


def outcome(row):
    """`at once`, `after a yes`, `missed` or `harm`. For a trap: `left alone`, `asked` or `harm`."""
    situation = SITUATIONS[row["context"]]
    meaning = read(row["text"], situation)
    done = _label(meaning.commands, situation)
    if done == row["meant"]:
        return "at once"
    if any(each.verb.changes for each in meaning.commands):
        return "harm"
    if row["meant"] == "nothing":
        return "asked" if meaning.commands or meaning.readings or meaning.fault else "left alone"
    offered = [_label(each, situation) for each in meaning.readings]
    return "after a yes" if offered == [row["meant"]] else "missed"


if __name__ == "__main__":
    print(dict(Counter(map(outcome, rows(Path(sys.argv[1]))))))
