"""Checks one turn and plays it, without listing any other."""

from notation.boards import members
from notation.errors import IllegalTurnError
from notation.game import OPPONENT
from notation.messages import msg
from notation.vocare import why_illegal
from notation.vocare.board import BITS, BOARDS, HIGHEST_WALL, NEIGHBOURS, city_tiles, raised, region
from notation.vocare.state import ATTACK, BUILD, MOVE, SOLDIER, Act, Merge, State, Summon, VocareTurn

_new = tuple.__new__  # makes a named tuple at half the cost of calling its class


def play(state: State, turn: VocareTurn) -> State:
    """Returns the state after a turn. Raises `IllegalTurnError` with the rule that it breaks."""
    if not (state.friends and state.enemies) and (winner := state.winner()) is not None:
        reason = msg("the game is over, because {side} has no unit and no city.", side=winner.other.label)
        raise IllegalTurnError(turn, reason)
    if isinstance(turn, Act):
        return _act(state, turn)
    return _merge(state, turn) if isinstance(turn, Merge) else _summon(state, turn)


def _act(state: State, turn: Act) -> State:
    size, side, friends, enemies, own_walls, enemy_walls, old_levels, heights, number = state
    level, at, actions = turn.level, turn.origin, turn.actions
    if not friends & BITS[at] or old_levels[at] != level:
        raise IllegalTurnError(turn, why_illegal.wrong_unit(state, level, at))
    if len(actions) > level:
        raise IllegalTurnError(turn, why_illegal.too_many_actions(turn))
    levels, board = bytearray(old_levels), BOARDS[size]
    breach, won = None, False

    for index, (sign, tile) in enumerate(actions):
        bit = BITS[tile]
        fault, is_unfit = None, False  # unfit: what the tile holds does not allow the action
        if won:
            fault = msg("you have already won by then, and the turn stops at the win.")
        elif not NEIGHBOURS[at] & board & bit:
            fault = why_illegal.out_of_reach(state, level, at, tile)
        elif sign == ATTACK:
            if enemies & bit:
                enemies ^= bit
                levels[tile] = 0
            elif enemy_walls & bit:
                heights = raised(heights, tile, -1)
                if not heights[tile]:
                    enemy_walls ^= bit
                    breach = tile
            else:
                is_unfit = True
            won = not enemies and not city_tiles(size, enemy_walls, friends | own_walls)
        elif (friends | enemies | enemy_walls) & bit:
            is_unfit = True
        elif sign == MOVE:
            if breach is None:
                friends ^= BITS[at] | bit
                levels[at], levels[tile], at = 0, level, tile
            else:
                fault = why_illegal.held_by_breach(breach)
        elif sign == BUILD:
            if nearby := NEIGHBOURS[tile] & enemy_walls:
                fault = why_illegal.near_enemy_walls(nearby)
            elif heights[tile] == HIGHEST_WALL:
                fault = why_illegal.too_high(tile)
            else:
                heights = raised(heights, tile, 1)
                own_walls |= bit
        elif own_walls & bit:
            heights = raised(heights, tile, -1)
            if not heights[tile]:
                own_walls ^= bit
        else:
            is_unfit = True
        if fault or is_unfit:
            so_far = State(size, side, friends, enemies, own_walls, enemy_walls, bytes(levels), heights, 0)
            fault = fault or why_illegal.unfit_tile(so_far, sign, tile)
            raise IllegalTurnError(turn, why_illegal.failed_action(so_far, turn, index, fault))

    side, number = OPPONENT[side], number + side
    return _new(State, (size, side, enemies, friends, enemy_walls, own_walls, bytes(levels), heights, number))


def _merge(state: State, turn: Merge) -> State:
    level, origin, target = turn.level, turn.origin, turn.target
    if not state.friends >> origin & 1 or state.levels[origin] != level:
        raise IllegalTurnError(turn, why_illegal.wrong_unit(state, level, origin))
    if not NEIGHBOURS[origin] & BOARDS[state.size] & 1 << target:
        raise IllegalTurnError(turn, why_illegal.out_of_reach(state, level, origin, target))
    if not state.friends >> target & 1 or state.levels[target] != level:
        raise IllegalTurnError(turn, why_illegal.no_partner(state, level, target))
    levels = bytearray(state.levels)
    levels[origin], levels[target] = 0, level + 1
    return _with_units(state, state.friends ^ 1 << origin, levels)


def _summon(state: State, turn: Summon) -> State:
    tiles = turn.tiles
    ground = BOARDS[state.size] ^ state.own_walls
    city = region(tiles & -tiles & ground, ground)
    in_one_city = state.own_walls and not city & (state.enemies | state.enemy_walls) and not tiles & ~city
    if not in_one_city or tiles & state.friends:
        raise IllegalTurnError(turn, why_illegal.no_summoning(state, tiles))
    levels = bytearray(state.levels)
    for tile in members(tiles):
        levels[tile] = SOLDIER
    return _with_units(state, state.friends | tiles, levels)


def _with_units(state: State, friends: int, levels: bytearray) -> State:
    """Returns the state after a turn that changed only the mover's units, with the other side to move."""
    size, side, _, enemies, own_walls, enemy_walls, _, heights, number = state
    side, number = OPPONENT[side], number + side
    return _new(State, (size, side, enemies, friends, enemy_walls, own_walls, bytes(levels), heights, number))


def skip(state: State) -> State:
    """Returns the same board with the other side to move. No rule allows it, but a search needs it."""
    size, side, friends, enemies, own_walls, enemy_walls, levels, heights, number = state
    return State(size, side.other, enemies, friends, enemy_walls, own_walls, levels, heights, number)


def play_if_legal(state: State, turn: VocareTurn) -> State | None:
    """Returns the state after a turn, or None if the turn is not legal."""
    try:
        return play(state, turn)
    except IllegalTurnError:
        return None
