"""The `Strategy` for EVOQ!: how good a position is, and which turns are worth a search."""

from functools import cache, lru_cache
from operator import itemgetter
from typing import NamedTuple

from notation.boards import members
from notation.evoq import fen, rules
from notation.evoq.board import BOARD, GATES, HEXES, NEIGHBOURS, SPAN, touching, within
from notation.evoq.legal_turns import last_steps, sorcery_choices
from notation.evoq.state import (
    DRAGONIZE,
    ELF,
    EVOCABLE,
    FUSIONS,
    NOWHERE,
    PITS,
    POWER,
    SPEED,
    EvoqTurn,
    Holdings,
    State,
    Stats,
    stats,
)
from notation.strategy import Breadth, Strategy

# A piece's score, by where it is.
ON_BOARD = {"E": 0, "C": 130, "U": 140, "S": 110, "G": 230, "P": 210, "D": 350}
IN_DECK = {"C": 70, "U": 80, "S": 60, "G": 25, "P": 25, "D": 30}
IN_PITS = {"C": 30, "U": 45, "S": 30, "G": 55, "P": 65, "D": 80}
# A sorcery is spent by the next attack of either side, so only those that slow the enemy gain by waiting.
ON_CIRCLE = {"C": 22, "U": 50, "S": 15, "G": 45, "P": 80, "D": 70}

_MENACE = {"E": 0, "C": 4, "U": 5, "S": 3, "G": 6, "P": 6, "D": 7}  # for each step nearer the enemy Elf
_FARTHEST = 8
_READY_TO_FUSE = 22
_BODYGUARD = 5
_WAY_OUT = 3
_REFUGE, _MANY_REFUGES = 9, 16
_GATE_HELD, _FEW_PIECES = 45, 2
_CLEAR_LEAD = 150
_PATIENT_MOVES = 20


def _steps_from(origin: int, gates: int) -> list[int]:
    """Returns the distance in steps from `origin` to each hex of an empty board, teleporting by `gates`."""
    steps = [_FARTHEST] * SPAN
    for count in reversed(range(_FARTHEST)):
        for cell in members(within(origin, count, BOARD, gates)):
            steps[cell] = count
    return steps


_FROM_CENTRE = _steps_from(HEXES["e5"], 0)


@cache
def placings(enemy_elf: int) -> dict[str, list[int]]:
    """Returns the score of each kind of piece on each hex, given where the enemy Elf stands."""
    steps = _steps_from(enemy_elf, 0)
    return {
        piece: [
            menace * (_FARTHEST - max(2, steps[cell])) - (piece != ELF) * 2 * _FROM_CENTRE[cell]
            for cell in range(SPAN)
        ]
        for piece, menace in _MENACE.items()
    }


@cache
def widest_range(origin: int, speed: int) -> int:
    """Returns the set of hexes that a piece could attack on an empty board, to rule out attacks cheaply."""
    return touching(within(origin, speed - 1, BOARD, GATES)) if speed else 0


def evaluate(state: State) -> int:
    """Returns a position's score for the side to move, from material and placing."""
    board, _, friends, enemies, own, other, move_number = state
    our_elf, their_elf = board.index(ELF), board.rindex(ELF)
    if enemies >> our_elf & 1:
        our_elf, their_elf = their_elf, our_elf
    our_worth, our_placing = _army(board, friends, enemies, own, our_elf, their_elf)
    their_worth, their_placing = _army(board, enemies, friends, other, their_elf, our_elf)
    lead = our_worth - their_worth
    # Whoever is ahead must close in, and more so as the game drags on.
    urge = min(3, 1 + move_number // _PATIENT_MOVES)
    if lead > _CLEAR_LEAD:
        lead += (our_placing + _net(board, friends, enemies, their_elf)) * urge // 3
    elif lead < -_CLEAR_LEAD:
        lead -= (their_placing + _net(board, enemies, friends, our_elf)) * urge // 3
    return lead + our_placing - their_placing


def _net(board: str, hunters: int, prey: int, elf: int) -> int:
    """Returns a bonus for the hunters that grows as the hunted Elf has fewer safe hexes to flee to.

    Nearness alone never catches an Elf that hops from gate to gate.
    """
    refuges = within(elf, SPEED[ELF], BOARD ^ hunters, GATES & ~((hunters | prey) ^ 1 << elf))
    for cell in members(hunters):
        if POWER[piece := board[cell]] > POWER[ELF]:
            refuges &= ~widest_range(cell, SPEED[piece])
    net = _REFUGE * max(0, _MANY_REFUGES - refuges.bit_count())
    if prey.bit_count() <= _FEW_PIECES:  # there is little left to fear, so hunters can be spared for the rim
        net += _GATE_HELD * (hunters & GATES).bit_count()
    return net


def _army(board: str, pieces: int, foes: int, held: Holdings, elf: int, enemy_elf: int) -> tuple[int, int]:
    """Returns two scores for one side: its material, and how well its pieces are placed."""
    worth, table = _off_board(held), placings(enemy_elf)
    beside_elf = NEIGHBOURS[elf]
    placing = _BODYGUARD * (beside_elf & pieces).bit_count() + _WAY_OUT * (beside_elf & ~foes).bit_count()
    kinds = on_gates = ""
    while pieces:
        cell = pieces.bit_length() - 1
        pieces ^= 1 << cell
        piece = board[cell]
        worth += ON_BOARD[piece]
        placing += table[piece][cell]
        kinds += piece
        if GATES >> cell & 1:
            on_gates += piece
    for piece in on_gates:
        if any(partner in kinds for partner in partners(piece, held.deck)):
            return worth, placing + _READY_TO_FUSE
    return worth, placing


@lru_cache(maxsize=1 << 12)
def partners(piece: str, deck: str) -> str:
    """Returns the letters of the pieces with which `piece` can fuse into something that the deck holds."""
    return "".join(pair[1] for pair, result in FUSIONS.items() if pair[0] == piece and result in deck)


@lru_cache(maxsize=1 << 14)
def _off_board(held: Holdings) -> int:
    """Returns the score of a side's deck, captives and active sorceries."""
    tables = (IN_DECK, IN_PITS, ON_CIRCLE)
    return sum(table[piece] for table, pieces in zip(tables, held, strict=True) for piece in pieces)


_AT_RISK = ON_BOARD | {ELF: 1000}
_THREAT_TO_ELF = 30
_TOWARDS_FUSION = 20

_turn = lru_cache(maxsize=1 << 15)(EvoqTurn)


class _Casting(NamedTuple):
    """One set of sorceries to cast, with the pits, the stats and the scores that follow from it."""

    casts: str
    pits: str
    ours: dict[str, Stats]
    theirs: dict[str, Stats]
    may_fuse: bool
    cost: int  # the score lost if an attack spends the sorceries
    gain: int  # the score gained if they stay active


@lru_cache(maxsize=1 << 12)
def _castings(pits: str, circle: str, enemy_circle: str) -> list[_Casting]:
    """Returns every set of sorceries that may be cast, cheapest first."""
    found = []
    for casts, left, active in sorcery_choices(pits, circle):
        ours, theirs = stats(active, enemy_circle), stats(enemy_circle, active)
        cost = sum(IN_PITS[captive] + IN_DECK[captive] for captive in casts)
        gain = sum(ON_CIRCLE[captive] - IN_PITS[captive] for captive in casts)
        found.append(_Casting(casts, left, ours, theirs, DRAGONIZE not in active, cost, gain))
    return sorted(found, key=lambda casting: casting.cost)


def _overpowers(state: State, casting: _Casting, origin: int, target: int) -> bool:
    """Returns whether the piece on `origin`, with its supporters, is stronger than the one on `target`."""
    board, ours = state.board, casting.ours
    power = ours[board[origin]].power
    if supporters := state.friends & NEIGHBOURS[target] & ~(1 << origin):
        power += sum(ours[board[cell]].power for cell in members(supporters))
    return power > casting.theirs[board[target]].defence


def _enemy_elf(state: State) -> int:
    first = state.board.index(ELF)
    return first if state.enemies >> first & 1 else state.board.rindex(ELF)


def winning_turn(state: State) -> EvoqTurn | None:
    """Returns a turn that captures the enemy Elf, or None if there is none."""
    board, _, friends, enemies, own, other, _ = state
    elf = _enemy_elf(state)
    castings = _castings(own.pits, own.circle, other.circle)
    for origin in members(friends):
        piece = board[origin]
        for casting in castings:
            speed = casting.ours[piece].speed
            if (
                widest_range(origin, speed) >> elf & 1
                and _overpowers(state, casting, origin, elf)
                and last_steps(origin, speed, friends, enemies)[0] >> elf & 1
            ):
                return _turn(piece, origin, elf, True, "", "", casting.casts)
    return None


def captures(state: State) -> list[EvoqTurn]:
    """Returns the attacks and fusions that take a familiar, best first, each with the cheapest sorceries."""
    board, _, friends, enemies, own, other, _ = state
    prey = enemies ^ 1 << _enemy_elf(state)
    fusible = 0 if DRAGONIZE in other.circle else prey & GATES
    castings = _castings(own.pits, own.circle, other.circle)
    scored = []
    for origin in members(friends):
        piece, to_attack, to_fuse, known_speed = board[origin], prey, fusible, 0
        walks = teleports = 0
        for casting in castings:
            speed = casting.ours[piece].speed
            if not (widest_range(origin, speed) & to_attack or to_fuse):
                continue
            if speed != known_speed:
                known_speed, (walks, teleports) = speed, last_steps(origin, speed, friends, enemies)
            for target in members(walks & to_attack):
                if _overpowers(state, casting, origin, target):
                    to_attack ^= 1 << target
                    gain = ON_BOARD[board[target]] - casting.cost - _AT_RISK[piece] // 8
                    scored.append((gain, _capture(board, casting, origin, target, "")))
            if teleports & to_fuse and casting.may_fuse:
                for target in members(teleports & to_fuse):
                    to_fuse ^= 1 << target
                    if board[target] in partners(piece, own.deck):
                        result = FUSIONS[piece + board[target]]
                        gain = ON_BOARD[board[target]] + ON_BOARD[result] - ON_BOARD[piece]
                        scored.append((gain, _capture(board, casting, origin, target, result)))
    scored.sort(key=itemgetter(0), reverse=True)
    return [turn for _, turn in scored]


def _capture(board: str, casting: _Casting, origin: int, target: int, fuses_into: str) -> EvoqTurn:
    """Returns a capturing turn that gives back the least valuable captive if the pits are full."""
    released = ""
    if len(casting.pits) == PITS:
        released = min(casting.pits + board[target], key=lambda held: IN_PITS[held] + IN_DECK[held])
    return _turn(board[origin], origin, target, True, fuses_into, released, casting.casts)


def quiet_turns(state: State, breadth: Breadth) -> list[EvoqTurn]:
    """Returns the turns that capture nothing, best first: with no sorcery, or those best left active."""
    plain, *others = _castings(state.own.pits, state.own.circle, state.other.circle)
    others.sort(key=lambda casting: -casting.gain)
    chosen = [plain, *(casting for casting in others[:1] if breadth > Breadth.NARROW or casting.gain > 0)]
    scored = [action for casting in chosen for action in _quiet_actions(state, casting)]
    scored.sort(key=itemgetter(0), reverse=True)
    return [
        _turn(piece, origin, target, False, result, "", casts)
        for _, piece, origin, target, result, casts in scored
    ]


def _quiet_actions(state: State, casting: _Casting) -> list[tuple[int, str, int, int, str, str]]:
    """Returns the actions with no capture, as (guessed gain, piece, origin, target, fusion, sorceries)."""
    board, _, friends, enemies, own, _, _ = state
    casts, ours, bonus = casting.casts, casting.ours, casting.gain
    empty, enemy_elf = BOARD & ~(friends | enemies), _enemy_elf(state)
    tables = placings(enemy_elf)
    threats = [
        (enemy.power, last_steps(cell, enemy.speed, enemies, friends)[0])
        for cell in members(enemies)
        for enemy in [casting.theirs[board[cell]]]
    ]
    actions = []

    def add(piece: str, origin: int, targets: int, gain: int) -> None:
        speed, power, defence = ours[piece]
        table, risk, unsafe = tables[piece], _AT_RISK[piece], 0
        for enemy_power, hexes in threats:
            if enemy_power > defence:
                unsafe |= hexes
        if origin != NOWHERE:
            gain += (unsafe >> origin & 1) * risk // 2 - table[origin]
        checks = widest_range(enemy_elf, speed) if power > casting.theirs[ELF].defence else 0
        gates = GATES if partners(piece, own.deck) else 0
        for hexes, extra in (
            (targets & unsafe, -risk // 2),
            (targets & ~unsafe & checks, _THREAT_TO_ELF),
            (targets & ~unsafe & ~checks & gates, _TOWARDS_FUSION),
            (targets & ~(unsafe | checks | gates), 0),
        ):
            while hexes:
                target = hexes.bit_length() - 1
                hexes ^= 1 << target
                actions.append((gain + extra + table[target], piece, origin, target, "", casts))

    for piece in EVOCABLE:
        if piece in own.deck:
            add(piece, NOWHERE, NEIGHBOURS[state.own_elf()] & empty, bonus + 20)
    for origin in members(friends):
        piece = board[origin]
        walks, teleports = last_steps(origin, ours[piece].speed, friends, enemies)
        add(piece, origin, (walks | teleports) & empty, bonus)
        if teleports & friends and casting.may_fuse:
            for target in members(teleports & friends):
                if board[target] in partners(piece, own.deck):
                    result = FUSIONS[piece + board[target]]
                    actions.append((bonus + ON_BOARD[result] // 2, piece, origin, target, result, casts))
    return actions


def effort(state: State) -> int:
    """Returns roughly what listing this state's turns costs, in evaluations."""
    return 1 + (state.friends.bit_count() + 2 * len(state.own.pits)) // 6


def _skip(state: State) -> State:
    """Returns the same board with the other side to move."""
    board, side, friends, enemies, own, other, move_number = state
    return State(board, side.other, enemies, friends, other, own, move_number)


STRATEGY = Strategy(
    read=fen.read,
    play=rules.play,
    evaluate=evaluate,
    winning_turn=winning_turn,
    skip=_skip,
    captures=captures,
    quiet_turns=quiet_turns,
    effort=effort,
)
