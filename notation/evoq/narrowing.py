"""Finds the legal turns that say the same as a sentence.

Each tile and piece that is named must take a place of its own in the turn. What has to be guessed adds to a
turn's cost, and the cheapest turns are chosen. Only a turn that costs nothing can be certain.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import pairwise, product
from math import inf
from typing import NamedTuple

from notation.boards import members
from notation.evoq.board import BOARD, GATES, HEXES, NAMES, NEIGHBOURS, place, within
from notation.evoq.legal_turns import legal_turns
from notation.evoq.state import NOWHERE, SORCERY_NOTATION, EvoqTurn, State, in_order, stats
from notation.game import Narrowed, Side
from notation.mentions import MOST_TURNS, MOVE, RELATIONS, Link, Mention, MentionKind, deviation, values_of

_GUESSED = 1  # the turn does something that was not said, or was said only roughly
_BENT = 2  # a word fits only in another sense
_ASSUMED_SORCERY = 4
_MOST_THINGS = 8  # more than a turn has places for
_CAPTIVE = Mention(MentionKind.ACTION, "captive")
_RETURN = Mention(MentionKind.ACTION, "return")
_BACK = Mention(MentionKind.DIRECTION, "back")


class _Place(Enum):
    """A part of a turn that a named tile or piece can stand for."""

    MOVER = auto()
    ORIGIN = auto()
    MET = auto()  # the piece that is captured, or fused with
    TARGET = auto()
    SITE = auto()  # the target once more, as the place of a fusion
    RESULT = auto()
    RETURNED = auto()
    CAST = auto()


class _Thing(NamedTuple):
    """A named tile or piece, and the action whose object it is, if any."""

    mention: Mention
    verb: str


def turns_with(state: State, mentions: Sequence[Mention]) -> Narrowed:
    said = _Said(state, _with_route(state, list(_with_returns(mentions))))
    if len(said.things) > _MOST_THINGS or any(each.link is Link.EXCEPT for each in mentions):
        return Narrowed()
    costs = {turn: said.cost(turn) for turn in _legal(state) if said.may_be(turn)}
    least = min(costs.values(), default=inf)
    if least == inf:
        return Narrowed(attempt=said.attempt())
    turns = [turn for turn, cost in costs.items() if cost == least]
    # A bare path such as `d1-d2-d3` may be two turns, or a correction.
    has_a_bare_path = said.route and not any(
        each.link in (Link.VIA, Link.WITH) or each.value == "teleport" for each in mentions
    )
    is_certain = len(turns) == 1 and not (least or has_a_bare_path) and said.is_whole(turns[0])
    return Narrowed(turns[:MOST_TURNS], is_certain)


@lru_cache(maxsize=4)
def _legal(state: State) -> tuple[EvoqTurn, ...]:
    return tuple(legal_turns(state))


def _with_returns(mentions: Sequence[Mention]) -> Iterator[Mention]:
    """Yields the mentions with "return" only where a captive is given back, and before that captive.

    "Returns to d1" is a move, as is "take my Elf to d1", and "have your Siren back" is no direction.
    """
    mentions = list(mentions)
    is_given_back = len(mentions) > 3 and (
        mentions[-1] == _BACK or (mentions[-1] == _RETURN and mentions[-2].is_listed)
    )
    if is_given_back and mentions[-2].kind is MentionKind.PIECE:
        is_said = mentions[-3].value == "return"
        mentions[-2:] = [*[_RETURN] * (not is_said), mentions[-2]]
    for at, each in enumerate(mentions):
        objects = mentions[at + 1 : at + 3]
        goes_somewhere = any(other.kind is MentionKind.TILE and other.link is Link.TO for other in objects)
        if each.value == "take":
            is_led = (
                goes_somewhere and not at and objects[0].kind is MentionKind.PIECE and not objects[0].link
            )
            yield each._replace(value=MOVE if is_led else "attack")
        elif not (
            each.value == "attack" and objects and objects[0].value in ("attack", "take")
        ):  # said twice
            yield each._replace(value=MOVE) if each.value == "return" and goes_somewhere else each


def _with_route(state: State, mentions: list[Mention]) -> list[Mention]:
    """Returns the mentions with some hexes marked as passed through.

    They are the inner ones of a path such as `d1-d2-d3`, or an empty gate that the piece teleports from.
    """
    tiles = [each for each in mentions if each.kind is MentionKind.TILE and each.link not in RELATIONS]
    is_a_path = len({each.value for each in tiles}) == len(tiles) and not any(
        each.is_listed for each in tiles[1:]
    )
    passed = tiles[1:-1] if is_a_path and all(each.link is not Link.VIA for each in tiles) else []
    teleports = "teleport" in values_of(mentions, MentionKind.ACTION)
    gates = [each for each in tiles[:-1] if _vacant(state, each) & GATES and each.value != tiles[-1].value]
    passed += [each for each in gates if teleports or (tiles[-1].link is Link.TO and each.link is Link.WITH)]
    return [each._replace(link=Link.VIA) if each in passed else each for each in mentions]


def _vacant(state: State, mention: Mention) -> int:
    """Returns the set of just the hex that a mention names, if that is empty."""
    return 1 << HEXES[mention.value] & ~(state.friends | state.enemies) if mention.value in HEXES else 0


def _things(mentions: Sequence[Mention]) -> Iterator[_Thing]:
    """Yields the tiles and pieces that need a place in the turn. An action governs the next of them."""
    verb = last_verb = ""
    for at, each in enumerate(mentions):
        if each.kind is MentionKind.ACTION:
            is_its_name = at and mentions[at - 1].kind is MentionKind.SORCERY and each.value == "cast"
            is_its_object = each.value == "captive" and verb in ("return", "keep")
            verb = verb if is_its_name or is_its_object else each.value
        elif each.kind is MentionKind.SORCERY:
            verb = ""
        elif each.kind in (MentionKind.TILE, MentionKind.PIECE) and each.link not in (Link.VIA, *RELATIONS):
            is_captive = _CAPTIVE in mentions[at + 1 : at + 2]
            if is_captive and verb not in ("return", "keep"):
                verb = "captive"
            elif each.is_listed and verb in ("cast", "captive"):
                verb = ""
            elif each.is_listed and not verb and last_verb == "attack" and at + 1 == len(mentions):
                verb = last_verb  # a second victim
            is_subject = verb == "attack" and (each.link in (Link.WITH, Link.FROM) or each.is_enemy is False)
            yield _Thing(each, "" if is_subject else verb)
            verb, last_verb = (verb, "") if is_subject else ("", verb)


class _Said:
    """What one sentence names, against which legal turns are scored."""

    def __init__(self, state: State, mentions: Sequence[Mention]) -> None:
        self._state = state
        self.things = list(_things(mentions))
        self._tiles = [each for each, _ in self.things if each.kind is MentionKind.TILE]
        self._hexes = {HEXES.get(each.value) for each in self._tiles}
        self._actions = Counter(values_of(mentions, MentionKind.ACTION))
        self._casts = values_of(mentions, MentionKind.SORCERY)
        self._numbers = [int(value) for value in values_of(mentions, MentionKind.NUMBER)]
        self._directions = values_of(mentions, MentionKind.DIRECTION)
        self._anchors = [each for each in mentions if each.link in RELATIONS]
        self._puts_own = any(verb == "place" and each.is_enemy is False for each, verb in self.things)
        self.route = [_vacant(state, each) for each in mentions if each.link is Link.VIA]

    def may_be(self, turn: EvoqTurn) -> bool:
        """Returns whether a turn uses every hex and sorcery named, and is a pass exactly if one was named."""
        return (
            self._hexes <= {turn.origin, turn.target}
            and set(self._casts) <= set(turn.casts)
            and turn.is_pass == ("pass" in self._actions)
        )

    def is_whole(self, turn: EvoqTurn) -> bool:
        """Returns whether the sentence names enough to be an order, and no mere "I'll take your Siren"."""
        if turn.is_pass or (self.route and not self._can_take_route(turn)):
            return turn.is_pass
        if turn.target in self._hexes:
            return len(self.things) > 1 or "attack" in self._actions
        return len(self.things) > 1 and bool(self._actions.keys() & {"attack", "fuse"})

    def _can_take_route(self, turn: EvoqTurn) -> bool:
        """Returns whether a turn's piece is fast enough to pass through the hexes named, in their order."""
        state = self._state
        if turn.origin == NOWHERE or not all(self.route):
            return False
        speed = stats(in_order(state.own.circle + turn.casts), state.other.circle)[turn.piece].speed
        stops = [turn.origin, *(each.bit_length() - 1 for each in self.route), turn.target]
        closed = (state.friends | state.enemies) & ~(1 << turn.origin | 1 << turn.target)
        ways = (BOARD & ~(closed & state.enemies), GATES & ~closed)
        legs = (
            next((count for count in range(speed + 1) if within(start, count, *ways) >> end & 1), inf)
            for start, end in pairwise(stops)
        )
        return len({*stops}) == len(stops) and sum(legs) <= speed

    def cost(self, turn: EvoqTurn) -> float:
        """Returns how badly a turn fits the sentence: 0 for a perfect fit, and infinity for none."""
        if turn.is_pass:
            return inf if self.things or self._numbers or len(self._actions) > 1 else 0
        cost = self._cost_of_actions(turn) + self._cost_of_way(turn)
        if cost == inf:
            return inf
        choices = product(*(self._places(turn, at).items() for at in range(len(self.things))))
        costs = (
            sum(each for _, each in chosen) + self._cost_of_places(turn, [each for each, _ in chosen])
            for chosen in choices
        )
        return cost + min(costs, default=inf)

    def _cost_of_actions(self, turn: EvoqTurn) -> float:
        """Returns the cost of each named action's place in a turn, which is infinite if it has none."""
        evokes, fuses = turn.origin == NOWHERE, bool(turn.fuses_into)
        is_put = not (fuses or self._puts_own) and not any(
            each.link in (Link.TO, Link.FROM) for each in self._tiles
        )
        costs = {
            MOVE: _GUESSED * evokes,
            "fly": inf if evokes else _GUESSED,  # it may be the sorcery, or only a way to say "move"
            "teleport": inf if evokes else _GUESSED * (not (GATES >> turn.target & 1 or self.route)),
            "attack": 0 if turn.captures else inf,
            "evoke": 0 if evokes else _BENT if fuses else inf,
            "place": 0 if evokes else _BENT * is_put,
            "fuse": 0 if fuses else inf,
            "result": 0 if fuses else _GUESSED if evokes else inf,
            "return": 0 if turn.gives_back else inf,
            "cast": 0 if turn.casts else inf,
            "captive": 0 if turn.casts or turn.gives_back else inf,
            "keep": _GUESSED,
        }
        is_repeated = self._actions["attack"] > 1 or len(self._casts) > len(set(self._casts))
        return sum(costs[action] for action in self._actions) + _GUESSED * is_repeated

    def _cost_of_way(self, turn: EvoqTurn) -> float:
        """Returns the cost of the numbers, directions and relations that say where a turn ends."""
        cost = sum(self._cost_of_anchor(turn, anchor) for anchor in self._anchors)
        if not (self._numbers or self._directions):
            return cost
        start = self._state.own_elf() if turn.origin == NOWHERE else turn.origin
        steps = next(count for count in range(9) if within(start, count, BOARD, 0) >> turn.target & 1)
        counted = {steps, 2 if turn.fuses_into or len(turn.casts) == 2 else steps}
        if self._numbers and sum(self._numbers) not in counted:
            return inf
        strays = self._deviation(self._directions, start, turn.target)
        if turn.target in self._hexes or not self._directions:
            return cost + _GUESSED * (strays == inf or len(self._numbers) > 1)
        return cost + _GUESSED + strays + (0 if self._numbers else steps - 1)

    def _cost_of_anchor(self, turn: EvoqTurn, anchor: Mention) -> float:
        """Returns how well a turn's target lies as a relation says, such as in front of the Elf."""
        touched = [cell for cell in self._cells(anchor) if NEIGHBOURS[cell] >> turn.target & 1]
        strays = (self._deviation(RELATIONS[anchor.link], cell, turn.target) for cell in touched)
        least = min(strays, default=inf)
        return least + _GUESSED * bool(least or turn.target not in self._hexes)

    def _cells(self, mention: Mention) -> list[int]:
        """Returns the hex that a mention names, or those of the pieces that it may name."""
        state = self._state
        if mention.kind is MentionKind.TILE:
            return [HEXES[mention.value]] if mention.value in HEXES else []
        owned = {None: state.friends | state.enemies, True: state.enemies, False: state.friends}
        return [cell for cell in members(owned[mention.is_enemy]) if state.board[cell] == mention.value]

    def _deviation(self, directions: Sequence[str], start: int, end: int) -> float:
        facing = 1 if self._state.side is Side.WHITE else -1
        right, ahead = (facing * (to - at) for at, to in zip(place(start), place(end), strict=True))
        return deviation(directions, right, ahead)

    def _places(self, turn: EvoqTurn, at: int) -> dict[_Place, int]:
        """Returns the places in a turn that one named thing may take in its role, each with its cost."""
        (kind, value, link, is_enemy, _), verb = self.things[at]
        fuses = bool(turn.fuses_into)
        may_travel = not is_enemy and link is not Link.TO and verb != "attack"
        may_be_met = link is not Link.FROM and is_enemy in (None, turn.captures)
        if kind is MentionKind.TILE:
            is_target = HEXES[value] == turn.target and may_be_met
            places = [
                (_Place.ORIGIN, HEXES[value] == turn.origin and may_travel, 0),
                (_Place.TARGET, is_target, _GUESSED * (link is Link.WITH and not fuses)),
                (_Place.SITE, is_target and fuses and at > 1 and link is not Link.NONE, 0),
            ]
        elif verb == "keep":
            places = [(_Place.CAST, value != turn.gives_back, 0)]
        elif verb == "return":
            places = [(_Place.RETURNED, value == turn.gives_back, 0)]
        elif verb in ("cast", "captive"):
            places = [(_Place.CAST, value in turn.casts, _GUESSED * (value not in self._casts))]
        else:
            is_met = value == self._state.board[turn.target] and may_be_met
            may_be_made = not is_enemy and verb != "attack" and link not in (Link.WITH, Link.FROM)
            may_be_made &= at > 0 or verb in ("result", "evoke", "place", "fuse")
            is_there = not verb and at > 0 and self.things[at].mention.describes(self.things[at - 1].mention)
            places = [
                (_Place.MOVER, value == turn.piece and may_travel, _BENT * (verb == "result" and fuses)),
                (_Place.MET, is_met and (fuses or link is not Link.WITH), _BENT * (verb == "result")),
                (_Place.RESULT, value == turn.fuses_into and may_be_made, _GUESSED * is_there),
                (_Place.CAST, value in self._casts, _BENT),
            ]
        return {each: cost for each, fits, cost in places if fits}

    def _cost_of_places(self, turn: EvoqTurn, places: list[_Place]) -> float:
        """Returns the cost of giving the named things these places, and of what the turn does besides."""
        placed = list(zip((each for each, _ in self.things), places, strict=True))
        taken = Counter(each for each in places if each is not _Place.CAST)
        if taken[_Place.MET] > 1:
            return inf
        cost: float = _BENT * (taken.total() - len(taken)) + self._cost_of_order(turn, places)
        for at, ((before, first), (each, second)) in enumerate(pairwise(placed), 1):
            if self.things[at].verb:
                continue
            is_located = each.locates(before)
            if (is_located or each.describes(before)) and {first, second} == {_Place.ORIGIN, _Place.MET}:
                return inf
            if is_located and (first, second) == (_Place.RESULT, _Place.ORIGIN):
                return inf
            if is_located and (first, second) == (_Place.MOVER, _Place.SITE) and _Place.MET not in places:
                cost += _BENT
            says_it_is_there = (is_located and each.link is Link.AT) or each.describes(before)
            if says_it_is_there and {first, second} == {_Place.MOVER, _Place.TARGET}:
                cost += _BENT * (turn.origin != NOWHERE and not self._puts_own)
        spent = {each.value for each, given in placed if given is _Place.CAST}
        assumed = len(set(turn.casts) - set(self._casts) - spent)
        cost += assumed * (_GUESSED if self._actions["cast"] > len(self._casts) else _ASSUMED_SORCERY)
        has_a_start = _Place.MOVER in places or _Place.ORIGIN in places
        names_a_fusion = _Place.RESULT in places and (has_a_start or "result" in self._actions)
        left_out = [
            _Place.SITE in places and _Place.TARGET in places and _Place.ORIGIN not in places,
            turn.origin == NOWHERE and not self._is_evocation(turn),
            turn.fuses_into and "fuse" not in self._actions and not names_a_fusion,
            turn.captures and len(self._hexes) < 2 and not self._actions.keys() & {"attack", "fuse"},
        ]
        return cost + _GUESSED * sum(map(bool, left_out))

    def _cost_of_order(self, turn: EvoqTurn, places: list[_Place]) -> float:
        """Returns the cost of naming a turn's end before its start, unless a small word says so."""
        starts = [at for at, each in enumerate(places) if each in (_Place.MOVER, _Place.ORIGIN)]
        ends = [at for at, each in enumerate(places) if each in (_Place.MET, _Place.TARGET)]
        late = [
            (self.things[at].mention, places[at]) for at in (*starts[1:], *ends[1:]) if ends and at > ends[0]
        ]
        if any(
            each.kind is MentionKind.PIECE
            and each.link in (Link.NONE, Link.TO)
            and (each.is_listed or given is _Place.MOVER)
            for each, given in late
        ):
            return _GUESSED  # "d5 to d6, a Cerberus" may say what it becomes
        if not (starts and ends) or starts[0] < ends[0] or turn.origin == NOWHERE or _Place.SITE in places:
            return 0
        (end, verb), links = self.things[ends[0]], {self.things[at].mention.link for at in starts}
        if end.link is Link.TO or Link.FROM in links:
            return 0
        if turn.fuses_into:
            return _GUESSED
        return 0 if verb == "attack" or end.is_enemy or Link.WITH in links else inf

    def _is_evocation(self, turn: EvoqTurn) -> bool:
        """Returns whether the sentence says that a piece is new: "a Siren on e3" does, if none is in play."""
        is_put = "place" in self._actions or any(each.link is Link.AT for each in self._tiles)
        is_in_play = any(self._state.board[cell] == turn.piece for cell in members(self._state.friends))
        return "evoke" in self._actions or (is_put and not is_in_play)

    def attempt(self) -> str:
        """Returns the turn that was named, in notation and legal or not, or "" if too little was named."""
        pieces = [thing for thing in self.things if thing.mention.kind is MentionKind.PIECE]
        victims = [each for each, verb in pieces if verb == "attack" or each.is_enemy]
        movers = [
            each.value
            for each, verb in pieces
            if each not in victims and verb not in ("return", "cast", "captive", "keep")
        ]
        tiles = sorted(
            self._tiles, key=lambda each: (each.link is Link.TO) - (each.link in (Link.FROM, Link.WITH))
        )
        names = list(dict.fromkeys(each.value for each in tiles))
        casts = [SORCERY_NOTATION[captive] for captive in self._casts]
        own = {NAMES[cell] for cell in members(self._state.friends)}
        if victims and all(name in own for name in names):
            names += [NAMES[cell] for cell in self._cells(victims[0]._replace(is_enemy=True))[:1]]
        if not 0 < len(names) <= 2 or len(names) + len(movers) < 2:
            return ""
        *origin, target = names
        if self._actions.keys() & {"evoke", "place"} and not origin:
            return " ".join([*casts, movers[0], "@", target])
        sign = "fuse" if "fuse" in self._actions else "x" if "attack" in self._actions else "-"
        returned = [f"/{each.value}" for each, verb in pieces if verb == "return"]
        return " ".join([*casts, *movers[:1], *origin, sign, target, *returned[:1]])
