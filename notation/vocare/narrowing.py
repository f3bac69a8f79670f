"""Finds the legal turns that a sentence's tiles, units and actions describe.

Turns are built from the words and then checked, as there can be too many to list.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from notation.boards import members
from notation.game import Narrowed
from notation.mentions import MOST_TURNS, Link, Mention, MentionKind
from notation.vocare import legal_turns, rules
from notation.vocare.board import BOARDS, NEIGHBOURS, TILES, steps_between
from notation.vocare.state import (
    ATTACK,
    BUILD,
    LETTERS,
    MOVE,
    REMOVE,
    SOLDIER,
    SOVEREIGN,
    Act,
    Action,
    State,
    Summon,
)

_ANY_SIGN = ATTACK + REMOVE + MOVE + BUILD
_SIGNS = {
    "move": MOVE,
    "place": MOVE,
    "attack": ATTACK,
    "build": BUILD,
    "remove": REMOVE,
    "lower": ATTACK + REMOVE,
}
_MOST_TRIES = 600  # of chains, so that no sentence takes long


def turns_with(state: State, mentions: Sequence[Mention]) -> Narrowed:
    mentions = _without_walls(mentions)
    actions = {each.value for each in mentions if each.kind is MentionKind.ACTION}
    tiles = [each for each in mentions if each.kind is MentionKind.TILE]
    is_on_the_board = all(
        each.value in TILES and BOARDS[state.size] >> TILES[each.value] & 1 for each in tiles
    )
    if state.winner() is not None or not is_on_the_board:
        return Narrowed()
    levels = [LETTERS.index(each.value) for each in mentions if each.kind is MentionKind.PIECE]
    if "all" not in actions and any(each.link is Link.EXCEPT for each in mentions):
        return Narrowed()
    if "merge" in actions:
        return _merges(state, tiles, levels, is_plain=actions <= {"merge", "move"})
    if "summon" in actions or (actions <= {"place", "all"} and actions):
        is_plain = "summon" in actions and actions <= {"summon", "all"} and {*levels} <= {SOLDIER}
        found = _summons(state, tiles, "all" in actions, is_plain)
        if found.turns or "summon" in actions:
            return found
    found = _acts(state, _Plan.of(state, mentions))
    if found.turns or actions or not (tiles and levels):
        return found
    # With no verb, "soldiers on a1 and b1" may be a summons, and "b1 and c1, knight" a merge.
    summons = _summons(state, tiles, fills=False, is_plain=False)
    return summons if summons.turns or len(tiles) < 2 else _merges(state, tiles, levels, is_plain=False)


def _merges(state: State, tiles: list[Mention], levels: list[int], is_plain: bool) -> Narrowed:
    """Returns the legal merges that fit the tiles and levels named. Only a plain sentence can be certain."""
    named = [TILES[each.value] for each in tiles]
    merges = [
        merge
        for merge in legal_turns.merges(state)
        if {*named} <= {merge.origin, merge.target} and {*levels} <= {merge.level, merge.level + 1}
    ]
    if len(named) == 2 and (tiles[0].link is Link.TO or tiles[1].link is Link.FROM):
        named.reverse()
    merges = [merge for merge in merges if not named or merge.target == named[-1]]
    return Narrowed(merges[:MOST_TURNS], is_plain and len(merges) == 1 and len({*named}) == 2)


def _summons(state: State, tiles: list[Mention], fills: bool, is_plain: bool) -> Narrowed:
    """Returns the legal summons that fit the tiles named, or with `fills` those that fill a whole city."""
    named = sum({1 << TILES[each.value] for each in tiles})
    if any(each.link is Link.EXCEPT for each in tiles):
        rest = [room & ~named for room in legal_turns.summoning_room(state) if room & named]
        return Narrowed([Summon(room) for room in rest if room])
    if named and not fills:
        links = [each.link for each in tiles]
        is_list = Link.FROM not in links and (links[-1] is not Link.TO or links[-2:] == [Link.TO] * 2)
        turns = [Summon(named)] if rules.play_if_legal(state, Summon(named)) else []
        return Narrowed(turns, bool(turns) and is_plain and (is_list or len(tiles) == 1))
    if named and rules.play_if_legal(state, Summon(named)) and named.bit_count() > 1:
        return Narrowed([Summon(named)])
    rooms = [Summon(room) for room in legal_turns.summoning_room(state) if not named & ~room]
    return Narrowed(rooms[:MOST_TURNS], is_plain and fills and len(rooms) == 1 and not named)


@dataclass(frozen=True)
class _Step:
    """One action as a sentence gives it: the signs that it may have, and its tile or its victim if named."""

    signs: str
    tile: int | None = None
    victim: int = 0  # the level of the enemy that was named


@dataclass
class _Plan:
    """One unit's chain of actions as a sentence gives it. `is_plain` is false if any of it was guessed."""

    origin: int | None = None
    level: int = 0
    steps: list[_Step] = field(default_factory=list)
    is_plain: bool = True

    @classmethod
    def of(cls, state: State, mentions: Sequence[Mention]) -> "_Plan":
        """Builds a plan from a sentence's mentions, in their order."""
        plan, signs, victim = cls(), "", 0
        for each in mentions:
            if each.kind is MentionKind.PIECE:
                level = LETTERS.index(each.value)
                is_object = ATTACK in signs and each.link is not Link.WITH and each.is_enemy is not False
                if not signs and plan._has_just_attacked(state, level):
                    continue  # named after its tile: "attack the d4 soldier"
                if each.is_enemy or is_object:
                    victim = level
                else:
                    plan.is_plain &= plan.level in (0, level)
                    plan.level = plan.level or level
            elif each.kind is MentionKind.TILE:
                if not plan._stands_on(state, each, signs):
                    plan._add(each, signs, victim)
                    signs, victim = "", 0
            elif each.value in ("twice", "again"):
                is_said = each.value == "again" and not signs and plan.steps[-2:-1] == plan.steps[-1:]
                plan.steps += [
                    _Step(signs or last.signs, last.tile) for last in plan.steps[-1:] if not is_said
                ]
                plan.is_plain, signs = False, ""
            elif each.value in _SIGNS and (victim or not (signs and _SIGNS[each.value] in (MOVE, signs))):
                if signs not in ("", MOVE):
                    plan.steps.append(_Step(signs, None, victim))
                plan.is_plain &= not signs or bool(victim)
                signs, victim = _SIGNS[each.value], 0 if signs else victim
            else:
                plan.is_plain &= each.value in _SIGNS
        if signs not in ("", MOVE):
            plan.steps.append(_Step(signs, None, victim))
        plan.is_plain &= signs != MOVE and (bool(signs) or not victim)
        return plan

    def _has_just_attacked(self, state: State, level: int) -> bool:
        """Returns whether the last step attacks a tile that holds a unit of this level."""
        last = self.steps[-1] if self.steps else _Step(MOVE)
        return (
            bool(self.origin is not None or self.level)
            and ATTACK in last.signs
            and last.tile is not None
            and state.levels[last.tile] == level
        )

    def _stands_on(self, state: State, mention: Mention, signs: str) -> bool:
        """Returns whether a named tile only says where the unit is, and is no target.

        The first such tile that holds a friend is noted as the plan's origin.
        """
        tile = TILES[mention.value]
        if self.origin is None and state.friends >> tile & 1 and mention.link is not Link.TO:
            self.origin = tile
            self.is_plain &= not self.steps or mention.link is not Link.NONE
            return True
        moves = [step.tile for step in self.steps if step.signs == MOVE]
        if moves and tile == self.origin and not signs and mention.link is not Link.TO:
            self.steps += [_Step(MOVE, tile)] * SOVEREIGN  # a second turn starts here, so no chain fits
        return tile == (moves[-1] if moves else self.origin)

    def _add(self, mention: Mention, signs: str, victim: int) -> None:
        """Adds a step on a named tile. With no `signs`, it repeats the last action or else is a move."""
        goes_on = not signs and self.steps and self.steps[-1].signs != MOVE and mention.link is not Link.TO
        self.is_plain &= not goes_on and (mention.link is not Link.FROM or REMOVE in signs)
        self.is_plain &= mention.link is not Link.VIA
        step = _Step(self.steps[-1].signs if goes_on else signs or MOVE, TILES[mention.value], victim)
        is_passed = mention.link is Link.VIA and self.steps and self.steps[-1].signs == MOVE
        self.steps.insert(len(self.steps) - bool(is_passed), step)


def _without_walls(mentions: Sequence[Mention]) -> list[Mention]:
    """Returns the mentions with each "wall" dropped, or turned into the action "build" as in "wall on b2".

    It means building if the wall is put somewhere, or has no action at all.
    """
    kept: list[Mention] = []
    build = Mention(MentionKind.ACTION, "build")
    for index, each in enumerate(mentions):
        if each.value != "wall":
            kept.append(each)
            continue
        at = max((at for at, other in enumerate(kept) if other.kind is MentionKind.ACTION), default=None)
        action = "" if at is None else kept[at].value
        is_before_its_tile = any(other.kind is MentionKind.TILE for other in mentions[index + 1 : index + 2])
        is_done = at is None or any(other.kind is MentionKind.TILE for other in kept[at:])
        if at is not None and action == "place":
            kept[at] = build
        elif action in ("", "move") and is_done and each.link is Link.NONE and each.is_enemy is None:
            is_last = index + 1 == len(mentions) and not action
            if is_before_its_tile or is_last:
                kept.insert(len(kept) - is_last, build)
    return kept


def _acts(state: State, plan: _Plan) -> Narrowed:
    """Returns the legal chains that fit a plan.

    If none fits exactly, it guesses at missing moves or actions.
    """
    steps = plan.steps
    if not 0 < len(steps) <= SOVEREIGN:
        return Narrowed()
    units = list(members(state.friends)) if plan.origin is None else [plan.origin]
    named = [unit for unit in units if plan.level in (0, state.levels[unit])]
    if turns := _distinct(state, _Search(state).acts(named, steps, detours=0)):
        is_whole = (plan.origin is not None or plan.level) and all(
            step.tile is not None or step.victim for step in steps
        )
        return Narrowed(turns, plan.is_plain and len(turns) == 1 and bool(is_whole))
    units = named if plan.origin is None else units
    guesses = [(steps, detours) for detours in range(SOVEREIGN)]
    *earlier, last = steps
    if earlier and last.tile is None:  # the verb came after its tile: "b1 to b2, building"
        guesses.append(([*earlier[:-1], _Step(last.signs, earlier[-1].tile)], 0))
    guesses += [
        ([*steps[:at], _Step(sign, step.tile), *steps[at + 1 :]], 0)
        for sign in _ANY_SIGN
        for at, step in enumerate(steps)
        if step.tile is not None
    ]
    # A verb that is not known leaves only its tile, which reads as a move.
    guesses.append(
        ([replace(step, signs=MOVE + ATTACK) if step.signs == MOVE else step for step in steps], 0)
    )
    search = _Search(state)
    found = (_distinct(state, search.acts(units, *guess)) for guess in guesses)
    return Narrowed(next(filter(None, found), []))


class _Search:
    """Builds legal chains of actions from a plan's steps, within a limit on the number of tries."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._tries = 0

    def acts(self, units: Iterable[int], steps: Sequence[_Step], detours: int) -> Iterator[Act]:
        """Yields each unit's legal chains that take the steps, with `detours` extra moves among them."""
        for unit in units:
            if len(steps) + detours <= self._state.levels[unit]:
                yield from self._chains(Act(self._state.levels[unit], unit, ()), unit, steps, detours)

    def _chains(self, done: Act, at: int, steps: Sequence[_Step], detours: int) -> Iterator[Act]:
        if not steps:
            yield from [] if detours else [done]
            return
        step = steps[0]
        if step.tile is not None and steps_between(at, step.tile) > detours + 1:
            return
        around = list(members(NEIGHBOURS[at] & BOARDS[self._state.size]))
        tiles = around if step.tile is None else [step.tile]
        fitting = [tile for tile in tiles if step.victim in (0, self._state.levels[tile])]
        options = [((sign, tile), steps[1:], detours) for tile in fitting for sign in step.signs]
        options += [((MOVE, tile), steps, detours - 1) for tile in around if detours]
        for action, rest, left in options:
            if longer := self._extended(done, action):
                yield from self._chains(longer, action[1] if action[0] == MOVE else at, rest, left)

    def _extended(self, done: Act, action: Action) -> Act | None:
        self._tries += 1
        longer = Act(done.level, done.origin, (*done.actions, action))
        return longer if self._tries <= _MOST_TRIES and rules.play_if_legal(self._state, longer) else None


def _distinct(state: State, acts: Iterable[Act]) -> list[Act]:
    """Returns a few of the chains, keeping only one of those that lead to the same position."""
    by_result: dict[State | None, Act] = {}
    for act in islice(acts, 4 * MOST_TURNS):
        by_result.setdefault(rules.play_if_legal(state, act), act)
    return list(by_result.values())[:MOST_TURNS]
