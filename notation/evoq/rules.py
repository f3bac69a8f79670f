"""Checks one turn and plays it, without listing any other."""

from notation.boards import members
from notation.errors import IllegalTurnError
from notation.evoq import why_illegal
from notation.evoq.board import BITS, BOARD, GATES, LINKED, NEIGHBOURS, within
from notation.evoq.legal_turns import turns_with_action
from notation.evoq.state import (
    CIRCLE_PLACES,
    DRAGONIZE,
    ELF,
    EMPTY,
    EVOCABLE,
    FUSIONS,
    NOWHERE,
    PIECE_NAMES,
    PITS,
    SORCERY_NAMES,
    SPEED,
    EvoqTurn,
    Holdings,
    State,
    in_order,
    stats,
)
from notation.game import OPPONENT
from notation.messages import msg

_new = tuple.__new__  # makes a named tuple at half the cost of calling its class


def play(state: State, turn: EvoqTurn) -> State:
    """Returns the state after a turn. Raises `IllegalTurnError` with the rule that it breaks."""
    board, side, friends, enemies, own, other, move_number = state
    if ELF not in board.partition(ELF)[2]:
        raise IllegalTurnError(turn, msg("the game is over, because an Elf has been captured."))
    if turn.casts:
        own = _cast(own, turn)
    piece, origin, target = turn.piece, turn.origin, turn.target

    if origin != NOWHERE:
        if board[origin] != piece or not friends & BITS[origin]:
            raise IllegalTurnError(turn, why_illegal.wrong_piece(state, piece, origin))
        if turn.fuses_into or not (enemies & BITS[target] if turn.captures else board[target] == EMPTY):
            _check_target(state, turn)
        own_circle, other_circle = own.circle, other.circle
        speed = stats(own_circle, other_circle)[piece].speed if own_circle or other_circle else SPEED[piece]
        if not _has_path(turn, speed, friends, enemies):
            raise IllegalTurnError(turn, why_illegal.no_path(state, turn, own))
        if turn.fuses_into:
            own, other = _fuse(state, turn, own)
            piece = turn.fuses_into
        elif turn.captures:
            own, other = _attack(state, turn, own, other)
        if turn.captures:
            enemies ^= BITS[target]
        friends = friends ^ BITS[origin] | BITS[target]
        if origin < target:
            board = f"{board[:origin]}{EMPTY}{board[origin + 1 : target]}{piece}{board[target + 1 :]}"
        else:
            board = f"{board[:target]}{piece}{board[target + 1 : origin]}{EMPTY}{board[origin + 1 :]}"
    elif piece:
        own = _evoke(state, turn, own)
        friends |= BITS[target]
        board = f"{board[:target]}{piece}{board[target + 1 :]}"
    elif turn.casts:
        raise IllegalTurnError(turn, msg("a pass casts nothing."))
    elif alternative := next(turns_with_action(state), None):
        reason = msg("you may pass only when nothing else is legal, and {turn} is.", turn=str(alternative))
        raise IllegalTurnError(turn, reason)

    if turn.gives_back and not turn.captures:
        raise IllegalTurnError(turn, msg("this turn captures nothing, so no captive goes back."))
    return _new(State, (board, OPPONENT[side], enemies, friends, other, own, move_number + side))


def _cast(own: Holdings, turn: EvoqTurn) -> Holdings:
    """Checks a turn's sorceries, and returns the holdings with their captives moved from pits to circle."""
    deck, pits, circle = own
    for captive in turn.casts:
        sorcery = SORCERY_NAMES[captive]
        if captive in circle:
            reason = msg("your sorceries must differ, and you would have {sorcery} twice.", sorcery=sorcery)
            raise IllegalTurnError(turn, reason)
        if captive not in pits:
            raise IllegalTurnError(turn, why_illegal.no_captive(own, captive))
        if len(circle) == CIRCLE_PLACES:
            reason = msg("your circle has two places, and {sorcery} would need a third.", sorcery=sorcery)
            raise IllegalTurnError(turn, reason)
        pits, circle = pits.replace(captive, "", 1), in_order(circle + captive) if circle else captive
    return _new(Holdings, (deck, pits, circle))


def _evoke(state: State, turn: EvoqTurn, own: Holdings) -> Holdings:
    """Checks an evocation, and returns the holdings with the piece taken from the deck."""
    piece, target, elf = turn.piece, turn.target, state.own_elf()
    deck = own.deck
    if piece not in EVOCABLE:
        raise IllegalTurnError(turn, why_illegal.not_evocable(piece))
    if piece not in deck:
        raise IllegalTurnError(turn, why_illegal.not_in_deck(own, piece))
    if state.board[target] != EMPTY:
        raise IllegalTurnError(turn, why_illegal.no_room_to_evoke(state, target))
    if not NEIGHBOURS[elf] & BITS[target]:
        raise IllegalTurnError(turn, why_illegal.far_from_elf(elf, target))
    return _new(Holdings, (deck.replace(piece, "", 1), own.pits, own.circle))


def _check_target(state: State, turn: EvoqTurn) -> None:
    """Raises `IllegalTurnError` if what stands on the target hex does not suit the turn's action."""
    target = turn.target
    if target == turn.origin:
        raise IllegalTurnError(turn, msg("a piece must end on another hex than it started on."))
    if turn.captures:
        if not state.enemies & BITS[target]:
            raise IllegalTurnError(turn, why_illegal.no_enemy(state, target))
    elif turn.fuses_into:
        if not state.friends & BITS[target]:
            raise IllegalTurnError(turn, why_illegal.no_friend(state, target))
    elif state.board[target] != EMPTY:
        raise IllegalTurnError(turn, why_illegal.occupied_target(state, turn))


def _has_path(turn: EvoqTurn, speed: int, friends: int, enemies: int) -> bool:
    """Returns whether the piece can reach the turn's target at `speed`, with the right kind of last step."""
    if not speed:
        return False
    origin, target, walks_last = turn.origin, turn.target, not turn.fuses_into
    around_target = NEIGHBOURS[target]
    if walks_last:  # most paths are one or two walks
        if around_target & BITS[origin]:
            return True
        if speed > 1 and (between := around_target & NEIGHBOURS[origin]) and between & enemies != between:
            return True
    open_gates = GATES ^ GATES & (friends ^ BITS[origin] | enemies)
    before_last_step = within(origin, speed - 1, BOARD ^ enemies, open_gates)
    if walks_last and around_target & before_last_step:
        return True
    may_teleport = not (walks_last and turn.captures)
    return may_teleport and LINKED[before_last_step & open_gates] & BITS[target] != 0


def _attack(state: State, turn: EvoqTurn, own: Holdings, other: Holdings) -> tuple[Holdings, Holdings]:
    """Checks that an attack is strong enough, and returns our holdings and the enemy's after it."""
    board, own_circle, other_circle = state.board, own.circle, other.circle
    ours, theirs = stats(own_circle, other_circle), stats(other_circle, own_circle)
    power, defence = ours[turn.piece].power, theirs[board[turn.target]].defence
    if power <= defence:
        supporters = (state.friends ^ BITS[turn.origin]) & NEIGHBOURS[turn.target]
        for cell in members(supporters):
            power += ours[board[cell]].power
        if power <= defence:
            raise IllegalTurnError(turn, why_illegal.too_weak(state, turn, own))
    pits = _imprison(state, turn, own)
    deck, other_deck = own.deck, other.deck
    if other_circle:
        deck = in_order(deck + other_circle)
    if returned := own_circle + turn.gives_back:
        other_deck = in_order(other_deck + returned)
    return _new(Holdings, (deck, pits, "")), _new(Holdings, (other_deck, other.pits, ""))


def _fuse(state: State, turn: EvoqTurn, own: Holdings) -> tuple[Holdings, Holdings]:
    """Checks a fusion, and returns our holdings and the enemy's after it."""
    piece, partner, result, other = turn.piece, state.board[turn.target], turn.fuses_into, state.other
    if FUSIONS.get(piece + partner) != result:
        raise IllegalTurnError(turn, why_illegal.wrong_recipe(piece, partner))
    if DRAGONIZE in own.circle:
        raise IllegalTurnError(turn, msg("your familiars are Dragonized, so they take no part in a fusion."))
    if turn.captures and DRAGONIZE in other.circle:
        reason = msg("the {piece} is Dragonized, so nothing fuses with it.", piece=PIECE_NAMES[partner])
        raise IllegalTurnError(turn, reason)
    if result not in own.deck:
        raise IllegalTurnError(turn, why_illegal.not_in_deck(own, result))
    deck = own.deck.replace(result, "", 1) + piece
    if not turn.captures:
        return Holdings(in_order(deck + partner), own.pits, own.circle), other
    return (
        Holdings(in_order(deck), _imprison(state, turn, own), own.circle),
        Holdings(in_order(other.deck + turn.gives_back), other.pits, other.circle),
    )


def _imprison(state: State, turn: EvoqTurn, own: Holdings) -> str:
    """Returns the mover's pits after a capture.

    It checks that a captive is given back exactly if they overflow.
    """
    captive = state.board[turn.target]
    pits = own.pits if captive == ELF else in_order(own.pits + captive)
    if len(pits) <= PITS:
        if turn.gives_back:
            raise IllegalTurnError(
                turn, msg("you would hold {held} of 3 captives, so none goes back.", held=len(pits))
            )
        return pits
    if not turn.gives_back or turn.gives_back not in pits:
        raise IllegalTurnError(turn, why_illegal.full_pits(pits))
    return pits.replace(turn.gives_back, "", 1)
