"""Words the reason why a turn is illegal, for the player and with the numbers.

The checks are in `rules.py`.
"""

from notation.boards import members
from notation.messages import Message, Value, all_of, msg, plural, sentences
from notation.vocare.board import BOARDS, HIGHEST_WALL, NAMES, STRIDE, names, region, steps_between
from notation.vocare.state import ATTACK, BUILD, MOVE, UNIT_NAMES, Act, State

_HOW_TO_MERGE = msg("A merge is written with = or the word merge.")


def wrong_unit(state: State, level: int, origin: int) -> Message:
    if state.friends >> origin & 1:
        return msg(
            "the unit on {tile} is your {actual}, not a {unit}.",
            tile=NAMES[origin],
            actual=UNIT_NAMES[state.levels[origin]],
            unit=UNIT_NAMES[level],
        )
    # Translators: {contents} is a whole clause, such as "b2 is bare" or "b2 holds Black's Knight".
    return msg(
        "{contents}, so you have no unit there. You play {side}.",
        contents=_contents(state, origin),
        side=state.side.label,
    )


def too_many_actions(turn: Act) -> Message:
    return plural(
        "a {unit} has {count} action a turn, and this is {tried}.",
        "a {unit} has {count} actions a turn, and this is {tried}.",
        turn.level,
        unit=UNIT_NAMES[turn.level],
        tried=len(turn.actions),
    )


def out_of_reach(state: State, level: int, at: int, tile: int) -> Message:
    if not BOARDS[state.size] >> tile & 1:
        return msg("{tile} is off the {size}x{size} board.", tile=NAMES[tile], size=state.size)
    unit, origin = UNIT_NAMES[level], NAMES[at]
    if tile == at:
        return msg(
            "your {unit} stands on {origin} itself, and acts only on the tiles next to it.",
            unit=unit,
            origin=origin,
        )
    return msg(
        "your {unit} on {origin} acts only on the tiles next to it, and {tile} is {distance} away.",
        unit=unit,
        origin=origin,
        tile=NAMES[tile],
        distance=steps_between(at, tile),
    )


def unfit_tile(state: State, sign: str, tile: int) -> Message:
    """Explains that what a tile holds does not allow the action with this sign."""
    contents = _contents(state, tile)
    if sign == MOVE:
        # Translators: {contents} is a whole clause, such as "b2 holds Black's Knight".
        return msg(
            "a unit moves to a tile with no unit and no enemy wall, and {contents}.", contents=contents
        )
    if sign == ATTACK:
        # Translators: {contents} is a whole clause, such as "b2 is bare".
        return msg("an attack needs an enemy unit or an enemy wall, and {contents}.", contents=contents)
    if sign == BUILD:
        # Translators: {contents} is a whole clause, such as "b2 holds Black's Knight".
        return msg("you build on a tile with no unit and no enemy wall, and {contents}.", contents=contents)
    # Translators: {contents} is a whole clause, such as "b2 is bare".
    return msg("you remove a level from your own wall with no unit on it, and {contents}.", contents=contents)


def held_by_breach(wall: int) -> Message:
    """Explains that a unit may not move in the turn in which it knocked a wall down."""
    return msg("it knocked down the wall on {tile}, so it stays in place for this turn.", tile=NAMES[wall])


def near_enemy_walls(walls: int) -> Message:
    return msg("you cannot build next to an enemy wall, as on {tiles}.", tiles=all_of(names(walls)))


def too_high(wall: int) -> Message:
    return msg(
        "the wall on {tile} is {height} high, which is the most.", tile=NAMES[wall], height=HIGHEST_WALL
    )


def failed_action(so_far: State, turn: Act, index: int, reason: Message) -> Message:
    """Returns the reason why an action failed, adding which action it was if the turn has several."""
    sign, tile = turn.actions[index]
    if len(turn.actions) == 1:
        if sign == MOVE and so_far.friends >> tile & 1 and tile != turn.origin:
            return sentences(reason, _HOW_TO_MERGE)
        return reason
    values: dict[str, Value] = {
        "number": index + 1,
        "total": len(turn.actions),
        "tile": NAMES[tile],
        "reason": reason,
    }
    if sign == MOVE:
        return msg("action {number} of {total} (move to {tile}) fails: {reason}", **values)
    if sign == ATTACK:
        return msg("action {number} of {total} (attack {tile}) fails: {reason}", **values)
    if sign == BUILD:
        return msg("action {number} of {total} (build on {tile}) fails: {reason}", **values)
    return msg("action {number} of {total} (remove from {tile}) fails: {reason}", **values)


def no_partner(state: State, level: int, target: int) -> Message:
    # Translators: {contents} is a whole clause, such as "b2 is bare".
    return msg(
        "a {unit} merges with another {unit} of yours, and {contents}.",
        unit=UNIT_NAMES[level],
        contents=_contents(state, target),
    )


def no_summoning(state: State, tiles: int) -> Message:
    cities = state.cities(state.side)
    for tile in members(tiles):
        if not BOARDS[state.size] >> tile & 1 or state.levels[tile] or state.heights[tile]:
            # Translators: {contents} is a whole clause, such as "b2 holds your own Knight".
            return msg(
                "you summon on empty tiles of a city, and {contents}.", contents=_contents(state, tile)
            )
        if not any(city >> tile & 1 for city in cities):
            return _in_no_city(state, tile)
    firsts = [names(city & tiles)[0] for city in cities if city & tiles]
    return plural(
        "you summon in one city a turn, and {tiles} are in {count} different city.",
        "you summon in one city a turn, and {tiles} are in {count} different cities.",
        len(firsts),
        tiles=all_of(firsts),
    )


def _in_no_city(state: State, tile: int) -> Message:
    """Explains why a tile is in none of the mover's cities, and names the enemy that can reach it."""
    if not state.own_walls:
        return msg(
            "{tile} is in no city of yours: a city is ground that your walls close off, "
            "and you have no wall.",
            tile=NAMES[tile],
        )
    ground = BOARDS[state.size] ^ state.own_walls
    open_ground = region(1 << tile, ground)
    intruders = open_ground & state.enemies or open_ground & state.enemy_walls
    nearest = min(members(intruders), key=lambda intruder: steps_between(tile, intruder))
    values: dict[str, Value] = {"tile": NAMES[tile], "contents": _contents(state, nearest)}
    if not _joined_by_sides(1 << tile, ground) & (state.enemies | state.enemy_walls):
        # Translators: {contents} is a whole clause, such as "b2 holds Black's Knight".
        return msg(
            "{tile} is in no city of yours: your walls leave a way to it open (a diagonal gap is enough), "
            "and {contents}.",
            **values,
        )
    if open_ground.bit_count() < (ground ^ open_ground).bit_count():
        # Translators: {contents} is a whole clause, such as "b2 holds Black's Knight".
        return msg(
            "{tile} is in no city of yours: your walls close it off, but a city has no enemy inside, "
            "and {contents}.",
            **values,
        )
    # Translators: {contents} is a whole clause, such as "b2 holds Black's Knight".
    return msg(
        "{tile} is in no city of yours: your walls do not close it off from the enemy, and {contents}.",
        **values,
    )


def _joined_by_sides(seed: int, ground: int) -> int:
    """Returns the tiles of `ground` that are connected to `seed` by their sides, without diagonal steps."""
    while (grown := (seed | seed << 1 | seed >> 1 | seed << STRIDE | seed >> STRIDE) & ground) != seed:
        seed = grown
    return seed


def _contents(state: State, tile: int) -> Message:
    """Returns a clause that says what a tile holds, such as "b2 holds Black's Knight"."""
    if not BOARDS[state.size] >> tile & 1:
        return msg("{tile} is off the {size}x{size} board", tile=NAMES[tile], size=state.size)
    name, level, height, owner = NAMES[tile], state.levels[tile], state.heights[tile], state.owner(tile)
    if level and owner is state.side:
        return msg("{tile} holds your own {piece}", tile=name, piece=UNIT_NAMES[level])
    if level:
        return msg("{tile} holds {side}'s {piece}", tile=name, side=owner.label, piece=UNIT_NAMES[level])
    if height and owner is state.side:
        return msg("{tile} holds your own wall, {height} high", tile=name, height=height)
    if height:
        return msg("{tile} holds {side}'s wall, {height} high", tile=name, side=owner.label, height=height)
    return msg("{tile} is bare", tile=name)
