"""Finds the legal turns that a sentence's tiles, pieces, actions and sorceries describe.

Each turn gets a cost for every word that fits it badly, and the cheapest turns are chosen.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import inf

from notation.evoq.board import HEXES
from notation.evoq.legal_turns import legal_turns
from notation.evoq.state import NOWHERE, EvoqTurn, State
from notation.game import Narrowed
from notation.mentions import MOST_TURNS, MOVE, Link, Mention, MentionKind

_LEFT_OUT = 1  # the turn does something that was not said
_BENT = 2  # a word fits only in another sense
_STRAY_PIECE = 3  # a named piece has no part in the turn, and may be only talk
_ASSUMED_SORCERY = 4


def turns_with(state: State, mentions: Sequence[Mention]) -> Narrowed:
    if any(each.link is Link.EXCEPT for each in mentions):
        return Narrowed()
    said = _Said(mentions)
    costs = {turn: said.cost(state, turn) for turn in _legal(state) if said.may_be(turn)}
    least = min(costs.values(), default=inf)
    if least == inf:
        return Narrowed()
    turns = [turn for turn, cost in costs.items() if cost == least]
    return Narrowed(turns[:MOST_TURNS], len(turns) == 1 and not least and said.is_whole(turns[0]))


@lru_cache(maxsize=4)
def _legal(state: State) -> tuple[EvoqTurn, ...]:
    return tuple(legal_turns(state))


class _Said:
    """What one sentence names, sorted by kind, against which legal turns are scored."""

    def __init__(self, mentions: Sequence[Mention]) -> None:
        self._mentions = mentions
        self._tiles = [
            each for each in mentions if each.kind is MentionKind.TILE and each.link is not Link.VIA
        ]
        self._hexes = {HEXES.get(each.value) for each in self._tiles}
        self._actions = {each.value for each in mentions if each.kind is MentionKind.ACTION}
        self._casts = {each.value for each in mentions if each.kind is MentionKind.SORCERY}
        self._pieces: list[tuple[Mention, str]] = []  # each with the action before it
        action = ""
        for at, each in enumerate(mentions):
            if each.kind is MentionKind.PIECE:
                # The word may follow the captive, with nothing after it: "have your unicorn back".
                is_returned = [other.value for other in mentions[at + 1 :]] in (["back"], ["return"])
                self._pieces.append((each, "return" if is_returned else action))
            if each.kind is MentionKind.ACTION:
                action = each.value
            elif action in ("cast", "return", "keep"):  # these govern only the piece right after them
                action = ""

    def may_be(self, turn: EvoqTurn) -> bool:
        """Returns whether a turn uses every hex and sorcery named, and is a pass exactly if one was named."""
        return (
            self._hexes <= {turn.origin, turn.target}
            and self._casts <= set(turn.casts)
            and turn.is_pass == ("pass" in self._actions)
        )

    def is_whole(self, turn: EvoqTurn) -> bool:
        """Returns whether the sentence names enough to be an order.

        "I'll take your siren" may be only a threat.
        """
        has_route = any(each.link is Link.VIA for each in self._mentions)
        return turn.is_pass or (len(self._hexes) + len(self._pieces) > 1 and not has_route)

    def cost(self, state: State, turn: EvoqTurn) -> float:
        """Returns how badly a turn fits the sentence: 0 for a perfect fit, and infinity for none."""
        if turn.is_pass:
            return inf if self._pieces else 0
        assumed = len(turn.casts) - len(self._casts)
        is_named_by_captive = "cast" in self._actions and not self._casts and turn.casts
        return (
            (assumed * _LEFT_OUT if is_named_by_captive else assumed * _ASSUMED_SORCERY)
            + self._cost_of_actions(turn)
            + self._cost_of_tiles(turn)
            + sum(self._cost_of_piece(state, turn, *piece) for piece in self._pieces)
        )

    def _cost_of_actions(self, turn: EvoqTurn) -> float:
        said, evokes = self._actions, turn.origin == NOWHERE
        if ("cast" in said and not turn.casts) or ("fuse" in said and not turn.fuses_into):
            return inf
        if "attack" in said and not turn.captures and not self._tiles:
            return inf
        bent = [
            "attack" in said and not turn.captures,
            "evoke" in said and not evokes and not turn.fuses_into,
            "return" in said and not turn.gives_back,
            "result" in said and not (turn.fuses_into or evokes),
        ]
        is_put = said <= {"place"} and [each.link for each in self._tiles] == [Link.AT]  # "a siren on e3"
        bent.append(is_put and not (evokes or turn.fuses_into))
        left_out = [
            evokes and not said & {"evoke", "place"},
            evokes and MOVE in said and "evoke" not in said,
            turn.fuses_into and "fuse" not in said,
            turn.captures and len(self._hexes) < 2 and not said & {"attack", "fuse"},
        ]
        return _BENT * sum(bent) + _LEFT_OUT * sum(map(bool, left_out))

    def _cost_of_tiles(self, turn: EvoqTurn) -> float:
        cost = 0
        for tile in self._tiles:
            is_origin = HEXES[tile.value] == turn.origin
            is_wrong = tile.link is Link.TO or tile.is_enemy if is_origin else tile.link is Link.FROM
            cost += _BENT * bool(is_wrong)
        if len(self._hexes) == 2 and HEXES[self._tiles[0].value] == turn.target:
            later = self._mentions[self._mentions.index(self._tiles[0]) + 1 :]
            is_turned_round = any(each.link in (Link.FROM, Link.WITH) for each in later)
            if turn.fuses_into:  # "with" names the partner, and only a repeat names the gate
                is_turned_round = self._tiles[-1].value == self._tiles[0].value or later[-1].link is Link.FROM
            cost += _BENT * (not is_turned_round and self._tiles[0].link is not Link.TO)
        elif len(self._tiles) > 2 and HEXES[self._tiles[-1].value] == turn.origin:
            cost += _BENT
        elif self._hexes == {turn.origin} and not (turn.captures and "attack" in self._actions):
            cost += _LEFT_OUT * (self._tiles[0].link is not Link.FROM)
        return cost

    def _cost_of_piece(self, state: State, turn: EvoqTurn, piece: Mention, action: str) -> float:
        letter, met = piece.value, state.board[turn.target]
        if action == "keep":
            return inf if letter == turn.gives_back else _LEFT_OUT
        if action == "return" and turn.gives_back:
            return 0 if letter == turn.gives_back else inf
        if turn.fuses_into and letter in (turn.piece, met, turn.fuses_into):
            is_theirs = turn.captures and letter == met
            return _BENT * (piece.is_enemy is not None and piece.is_enemy != is_theirs)
        is_object = action == "attack" and piece.link is not Link.WITH and piece.is_enemy is not False
        if letter == met and turn.captures and (is_object or piece.is_enemy):
            return 0
        if letter == turn.piece:
            return inf if piece.is_enemy else _BENT * is_object
        if letter in turn.casts:
            return 0 if letter in self._casts and len(self._pieces) > 1 else _LEFT_OUT
        if letter == turn.gives_back:
            return _LEFT_OUT
        if letter == met and turn.captures and piece.is_enemy is None:
            return _BENT
        return _STRAY_PIECE if self._tiles and len(self._pieces) > 1 else inf
