"""Sample games for the demo, played by two programs that look one turn ahead."""

from datetime import datetime
from itertools import islice
from random import Random

import notation
from notation import Position
from pbem.play import challenges, turns
from pbem.store import Connection, games, players
from pbem.store.invitations import Terms

_TURNS_CONSIDERED = 400
_LONGEST_GAME = 300
_SHORTEST_GAME = 30
_UNFINISHED_AT = 14


def add_to_empty_archive(db: Connection, now: datetime) -> None:
    if games.newest(db, games.Filter(), limit=1):
        return
    chance = Random(7)
    pair = [players.add(db, name, now, is_program=True) for name in ("computer-one", "computer-two")]
    for plies in (_LONGEST_GAME, _LONGEST_GAME, _UNFINISHED_AT):
        for variant in notation.GAMES:
            terms = Terms(variant, rated=False)
            game = challenges.start_game(db, pair[0], pair[1], terms, now, chance).game
            while game.is_running and game.ply < plies:
                may_win = game.ply >= _SHORTEST_GAME
                game = turns.play(db, game, game.to_move, _choose(game.position, chance, may_win), now).game
        pair.reverse()


def _choose(position: Position, chance: Random, may_win: bool) -> str:
    """Win if that is possible, mostly capture or combine if that is, and otherwise play anything."""
    legal = list(islice(position.legal_turns(), _TURNS_CONSIDERED))
    winning = [turn for turn in legal if position.play(turn).outcome()]
    if not may_win:
        legal, winning = [turn for turn in legal if turn not in winning] or legal, []
    forcing = [turn for turn in legal if any(sign in str(turn) for sign in "x=")]
    return str(chance.choice(winning or (forcing if forcing and chance.random() < 0.8 else legal)))
