"""Describes a position and its turns in plain words."""

from collections.abc import Iterator
from functools import cache, reduce

from notation.boards import members
from notation.errors import NotationError
from notation.game import Side
from notation.messages import Message, all_of, msg, plural, sentences, shortened, verbatim, with_commas
from notation.vocare import legal_turns
from notation.vocare.board import BOARDS, NAMES, TILES, names
from notation.vocare.state import (
    ATTACK,
    BUILD,
    MOVE,
    UNIT_NAMES,
    UNIT_PLURALS,
    Act,
    Merge,
    State,
    Summon,
    VocareTurn,
    tiles_of,
)

_MOST_TILES_NAMED = 12
_NONE, _NO_UNITS = msg("none"), msg("no units")
_Nouns = dict[str, str | int]


def describe(state: State, turn: VocareTurn, to_mover: bool = False) -> Message:
    nouns: _Nouns = {"side": state.side.label}
    if isinstance(turn, Summon):
        count, nouns["tiles"] = turn.tiles.bit_count(), all_of(names(turn.tiles))
        if to_mover:
            return plural(
                "You summon {count} Soldier on {tiles}.",
                "You summon {count} Soldiers on {tiles}.",
                count,
                **nouns,
            )
        return plural(
            "{side} summons {count} Soldier on {tiles}.",
            "{side} summons {count} Soldiers on {tiles}.",
            count,
            **nouns,
        )
    nouns |= {"unit": UNIT_NAMES[turn.level], "origin": NAMES[turn.origin]}
    if isinstance(turn, Merge):
        nouns |= {
            "units": UNIT_PLURALS[turn.level],
            "target": NAMES[turn.target],
            "result": UNIT_NAMES[turn.level + 1],
        }
        if to_mover:
            return msg("You merge the {units} on {origin} and {target} into a {result} on {target}.", **nouns)
        return msg("{side} merges the {units} on {origin} and {target} into a {result} on {target}.", **nouns)
    actor = (
        msg("Your {unit} on {origin}", **nouns) if to_mover else msg("{side}'s {unit} on {origin}", **nouns)
    )
    (sign, acted_on), *later = _actions(state, turn)
    return sentences(
        _first_action(sign, acted_on | {"actor": actor}), *(_later_action(*each) for each in later)
    )


def _actions(state: State, turn: Act) -> Iterator[tuple[str, _Nouns]]:
    """Yields each action's sign and the values for its sentence: the tile, and the victim or wall height."""
    enemies, heights = state.enemies, bytearray(state.heights)
    for sign, tile in turn.actions:
        nouns: _Nouns = {"tile": NAMES[tile]}
        if sign == ATTACK and enemies >> tile & 1:
            enemies ^= 1 << tile
            nouns["other"] = UNIT_NAMES[state.levels[tile]]
        elif sign != MOVE:
            heights[tile] += 1 if sign == BUILD else -1
            nouns["height"] = heights[tile]
        yield sign, nouns


def _first_action(sign: str, nouns: _Nouns) -> Message:
    if sign == MOVE:
        return msg("{actor} moves to {tile}.", **nouns)
    if "other" in nouns:
        return msg("{actor} kills the {other} on {tile}.", **nouns)
    if sign == BUILD and nouns["height"] == 1:
        return msg("{actor} builds a wall on {tile}.", **nouns)
    if sign == BUILD:
        return msg("{actor} raises the wall on {tile} to {height}.", **nouns)
    if sign == ATTACK and nouns["height"]:
        return msg("{actor} lowers the enemy wall on {tile} to {height}.", **nouns)
    if sign == ATTACK:
        return msg("{actor} knocks down the enemy wall on {tile}.", **nouns)
    if nouns["height"]:
        return msg("{actor} lowers its own wall on {tile} to {height}.", **nouns)
    return msg("{actor} removes its own wall on {tile}.", **nouns)


def _later_action(sign: str, nouns: _Nouns) -> Message:
    if sign == MOVE:
        return msg("Then it moves to {tile}.", **nouns)
    if "other" in nouns:
        return msg("Then it kills the {other} on {tile}.", **nouns)
    if sign == BUILD and nouns["height"] == 1:
        return msg("Then it builds a wall on {tile}.", **nouns)
    if sign == BUILD:
        return msg("Then it raises the wall on {tile} to {height}.", **nouns)
    if sign == ATTACK and nouns["height"]:
        return msg("Then it lowers the enemy wall on {tile} to {height}.", **nouns)
    if sign == ATTACK:
        return msg("Then it knocks down the enemy wall on {tile}.", **nouns)
    if nouns["height"]:
        return msg("Then it lowers its own wall on {tile} to {height}.", **nouns)
    return msg("Then it removes its own wall on {tile}.", **nouns)


def describe_board(state: State) -> Message:
    """Returns every unit and its tile in words, for someone who cannot see the picture."""
    white, black = (
        tuple([_unit_at(state.levels[tile], tile) for tile in members(state.units(side))]) or _NO_UNITS
        for side in Side
    )
    return msg(
        "Vocare board, {size} by {size}. White: {white}. Black: {black}.",
        size=state.size,
        white=white,
        black=black,
    )


@cache
def _unit_at(level: int, tile: int) -> Message:
    return msg("{piece} {tile}", piece=UNIT_NAMES[level], tile=NAMES[tile])


def facts(state: State) -> list[tuple[Message, Message]]:
    rows = []
    for side in Side:
        by_height: dict[int, list[str]] = {}
        for tile in members(state.walls(side)):
            by_height.setdefault(state.heights[tile], []).append(NAMES[tile])
        walls = [
            msg("{tiles} ({height} high)", tiles=tuple(tiles), height=height)
            for height, tiles in sorted(by_height.items())
        ]
        cities = [_city(city) for city in state.cities(side)]
        rows += [
            (msg("{side}'s walls", side=side.label), _with_semicolons(walls)),
            (msg("{side}'s cities", side=side.label), _with_semicolons(cities)),
        ]
    return rows


def _with_semicolons(lists: list[Message]) -> Message:
    # Translators: two lists in a row, each of which has commas in it.
    return reduce(lambda a, b: msg("{list}; {next}", list=a, next=b), lists) if lists else _NONE


def _city(city: int) -> Message:
    tiles = names(city)
    if len(tiles) <= _MOST_TILES_NAMED:
        return with_commas(tiles)
    return plural(
        "{count} tile, from {first} to {last}",
        "{count} tiles, from {first} to {last}",
        len(tiles),
        first=tiles[0],
        last=tiles[-1],
    )


def list_turns(state: State, tile: str | None) -> list[tuple[Message, Message]]:
    """Implements `Position.list_turns`. It lists single actions, as chains and sets of tiles are too many."""
    wanted = BOARDS[state.size]
    if tile is not None:
        wanted &= 1 << TILES[tile.lower()] if tile.lower() in TILES else 0
        if not wanted:
            raise NotationError(msg("The board has no tile {tile}.", tile=shortened(tile, 8)))
    if state.winner() is not None:
        return []
    rows, merges = [], list(legal_turns.merges(state))
    for origin in members(state.friends):
        level = state.levels[origin]
        turns: list[VocareTurn] = [
            *legal_turns.acts(state, origin, 1),
            *(m for m in merges if m.origin == origin),
        ]
        texts = [str(turn) for turn in turns if any(wanted >> named & 1 for named in tiles_of(turn))]
        if texts:
            heading = msg("{piece} on {tile}", piece=UNIT_NAMES[level], tile=NAMES[origin])
            rows.append((heading, _with_a_chain(state, origin, " ".join(texts))))
    for room in legal_turns.summoning_room(state):
        if room & wanted:
            rows.append((msg("Summoning"), msg("{turn}, or any of those tiles", turn=str(Summon(room)))))
    return rows


def _with_a_chain(state: State, origin: int, turns: str) -> Message:
    """Returns `turns`, a unit's single actions, followed by an example of a chain if the unit has one."""
    level = state.levels[origin]
    chain = next(
        (act for act in legal_turns.acts(state, origin, min(level, 2)) if len(act.actions) > 1), None
    )
    if chain is None:
        return verbatim(turns)
    return plural(
        "{turns}; it may chain up to {count} action, as in {example}",
        "{turns}; it may chain up to {count} actions, as in {example}",
        level,
        turns=turns,
        example=str(chain),
    )
