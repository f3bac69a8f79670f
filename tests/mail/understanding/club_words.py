"""What the rows of `tests/vectors/club-words*.jsonl` come to. Run on a file, it prints the figures."""

import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import notation
from notation import Side
from pbem.mail.understanding import Asked, Situation
from pbem.store.play.games import Status
from pbem.store.play.invitations import Terms
from pbem.store.play.players import Player
from pbem.store.play.tournaments import Format, Tournament
from pbem.store.play.tournaments import Status as TournamentStatus
from tests.mail.understanding.situations import TODAY, VECTORS, game_at, read, rows, situation_of

ROWS = [row for path in sorted(VECTORS.glob("club-words*.jsonl")) for row in rows(path)]
_CUP = Tournament(id=3, name="Winter Cup", format=Format.ROUND_ROBIN, terms=Terms("evoq"))
_LADDER = Tournament(
    id=4, name="The Rungs", format=Format.LADDER, terms=Terms("vocare"), status=TournamentStatus.RUNNING
)
_CLUB = Situation(TODAY, author="Ada Lovelace", tournaments=lambda: [_LADDER, _CUP])


def _at_the_board(**fields):
    return replace(_CLUB, game=game_at(notation.position("evoq"), **fields), side=Side.WHITE)


SITUATIONS = {
    "fresh": replace(_CLUB, is_reply=False),
    "announcement": _CLUB,
    "entry": replace(_CLUB, tournament_id=3, asked=Asked.INVITATION, author="Bo"),
    "news": replace(_CLUB, tournament_id=3),
    "entrant": replace(_CLUB, tournament_id=3, entered=lambda: [3]),
    "ladder": replace(_CLUB, tournament_id=4, entered=lambda: [4]),
    "match": replace(_at_the_board(tournament_id=3), tournament_id=3, entered=lambda: [3]),
    "turn": _at_the_board(),
    "finished": _at_the_board(status=Status.FINISHED),
    "bot": _at_the_board(black=Player(3, "bot", is_program=True)),
    "puzzle": replace(_at_the_board(id=0), is_exercise=True),
    "solved": replace(_at_the_board(id=0, status=Status.FINISHED), is_exercise=True),
    "invite": situation_of("invite"),
    "offer-draw": situation_of("offer-draw"),
}


def _label(commands, situation):
    """As the rows have it: the answered tournament needs no number, and to accept it is to join."""
    label, shown = " + ".join(map(str, commands)), situation.tournament_id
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
