"""Describes a position and its turns in plain words."""

from collections.abc import Collection
from dataclasses import replace
from functools import cache, lru_cache

from notation.boards import members
from notation.errors import NotationError
from notation.evoq.board import HEXES, NAMES
from notation.evoq.legal_turns import legal_turns
from notation.evoq.state import (
    ELF,
    NOWHERE,
    PIECE_NAMES,
    SORCERY_EFFECTS,
    SORCERY_NAMES,
    EvoqTurn,
    Holdings,
    State,
)
from notation.game import Side
from notation.messages import (
    Message,
    all_of,
    msg,
    one_of,
    plural,
    sentences,
    shortened,
    verbatim,
    with_commas,
)

_MOST_LISTED_WITH_SORCERY = 12


def describe(state: State, turn: EvoqTurn, to_mover: bool = False) -> Message:
    if turn.is_pass and to_mover:
        return msg("You have no legal turn and pass.")
    if turn.is_pass:
        return msg("{side} has no legal turn and passes.", side=state.side.label)
    occupant = state.board[turn.target]
    nouns = {
        "side": state.side.label,
        "sorceries": turn.casts and _sorceries(turn.casts),
        "piece": PIECE_NAMES[turn.piece],
        "origin": NAMES.get(turn.origin),
        "target": NAMES[turn.target],
        "other": PIECE_NAMES.get(occupant),
        "result": PIECE_NAMES.get(turn.fuses_into),
        "captive": PIECE_NAMES.get(turn.gives_back),
    }
    word = _to_mover if to_mover else _with_sorcery if turn.casts else _without_sorcery
    sentence = word(turn, {name: noun for name, noun in nouns.items() if noun})
    any_sorcery = turn.casts or state.own.circle or state.other.circle
    if turn.captures and not turn.fuses_into and occupant != ELF and any_sorcery:
        return sentences(sentence, msg("All sorceries end."))
    return sentence


def _to_mover(turn: EvoqTurn, nouns: dict[str, str]) -> Message:
    if turn.origin == NOWHERE:
        action = msg("You evoke a {piece} on {target}.", **nouns)
    elif turn.fuses_into and turn.captures:
        action = msg(
            "You fuse the {piece} from {origin} with the enemy {other} on {target} into a {result}.", **nouns
        )
    elif turn.fuses_into:
        action = msg(
            "You fuse the {piece} from {origin} with the {other} on {target} into a {result}.", **nouns
        )
    elif turn.captures:
        action = msg("You capture the {other} on {target} with the {piece} from {origin}.", **nouns)
    else:
        action = msg("You move the {piece} from {origin} to {target}.", **nouns)
    if turn.casts:
        return sentences(msg("You cast {sorceries}.", **nouns), action)
    return sentences(action, msg("You give back a {captive}.", **nouns) if turn.gives_back else None)


def _without_sorcery(turn: EvoqTurn, nouns: dict[str, str]) -> Message:
    if turn.origin == NOWHERE:
        return msg("{side} evokes a {piece} on {target}.", **nouns)
    if turn.fuses_into and turn.gives_back:
        return msg(
            "{side} fuses the {piece} from {origin} with the enemy {other} on {target} into a {result}, "
            "and gives back a {captive}.",
            **nouns,
        )
    if turn.fuses_into and turn.captures:
        return msg(
            "{side} fuses the {piece} from {origin} with the enemy {other} on {target} into a {result}.",
            **nouns,
        )
    if turn.fuses_into:
        return msg(
            "{side} fuses the {piece} from {origin} with the {other} on {target} into a {result}.", **nouns
        )
    if turn.gives_back:
        return msg(
            "{side} captures the {other} on {target} with the {piece} from {origin}, "
            "and gives back a {captive}.",
            **nouns,
        )
    if turn.captures:
        return msg("{side} captures the {other} on {target} with the {piece} from {origin}.", **nouns)
    return msg("{side} moves the {piece} from {origin} to {target}.", **nouns)


def _with_sorcery(turn: EvoqTurn, nouns: dict[str, str]) -> Message:
    """Returns the sentence for a turn that casts a sorcery.

    Casting empties a pit, so no captive goes back.
    """
    if turn.origin == NOWHERE:
        return msg("{side} casts {sorceries}, then evokes a {piece} on {target}.", **nouns)
    if turn.fuses_into and turn.captures:
        return msg(
            "{side} casts {sorceries}, then fuses the {piece} from {origin} "
            "with the enemy {other} on {target} into a {result}.",
            **nouns,
        )
    if turn.fuses_into:
        return msg(
            "{side} casts {sorceries}, then fuses the {piece} from {origin} "
            "with the {other} on {target} into a {result}.",
            **nouns,
        )
    if turn.captures:
        return msg(
            "{side} casts {sorceries}, then captures the {other} on {target} with the {piece} from {origin}.",
            **nouns,
        )
    return msg("{side} casts {sorceries}, then moves the {piece} from {origin} to {target}.", **nouns)


def describe_board(state: State) -> Message:
    """Returns every piece and its hex in words, for someone who cannot see the picture."""
    armies = {
        side: tuple([_piece_at(state.board[cell], cell) for cell in members(army)])
        for side, army in ((state.side, state.friends), (state.side.other, state.enemies))
        if army
    }
    if len(armies) == 1:
        side, pieces = armies.popitem()
        return msg("EVOQ! board. {side}: {pieces}.", side=side.label, pieces=pieces)
    return msg(
        "EVOQ! board. White: {white}. Black: {black}.", white=armies[Side.WHITE], black=armies[Side.BLACK]
    )


@cache
def _piece_at(piece: str, cell: int) -> Message:
    return msg("{piece} {tile}", piece=PIECE_NAMES[piece], tile=NAMES[cell])


def facts(state: State) -> list[tuple[Message, Message]]:
    return [row for side in Side for row in _facts_of(side, state.holdings(side))]


@lru_cache(maxsize=256)
def _facts_of(side: Side, held: Holdings) -> tuple[tuple[Message, Message], ...]:
    captives = with_commas(
        msg("{piece} (for {sorcery})", piece=PIECE_NAMES[each], sorcery=SORCERY_NAMES[each])
        for each in held.pits
    )
    active = with_commas(
        msg("{sorcery} ({effect})", sorcery=SORCERY_NAMES[each], effect=SORCERY_EFFECTS[each])
        for each in held.circle
    )
    return (
        (msg("{side}'s deck", side=side.label), counted_pieces(held.deck) or msg("empty")),
        (msg("{side}'s pits", side=side.label), captives or msg("empty")),
        (msg("{side}'s sorceries", side=side.label), active or msg("none")),
    )


def counted_pieces(letters: str) -> Message:
    """Returns the names of pieces with their counts, as in `Cerberus (2), Siren`."""
    counts = {PIECE_NAMES[piece]: letters.count(piece) for piece in letters}
    return with_commas(
        msg("{piece} ({number})", piece=name, number=count) if count > 1 else name
        for name, count in counts.items()
    )


def list_turns(state: State, tile: str | None, barred: Collection[str]) -> list[tuple[Message, Message]]:
    turns = [turn for turn in legal_turns(state) if not barred or str(turn) not in barred]
    if tile is not None:
        cell = HEXES.get(tile.lower())
        if cell is None:
            raise NotationError(msg("The board has no hex {tile}.", tile=shortened(tile, 8)))
        turns = [turn for turn in turns if cell in (turn.origin, turn.target)]
    known = set(turns)
    groups: dict[str | int, list[EvoqTurn]] = {}
    for turn in turns:
        if turn.casts:
            # A sorcery may go in front of most turns, so show only those that need it.
            fewer = (turn.casts.replace(captive, "") for captive in turn.casts)
            if any(replace(turn, casts=casts) in known for casts in fewer):
                continue
        groups.setdefault(turn.casts or turn.origin, []).append(turn)
    rows = [(_heading(group[0]), _in_short(group)) for group in groups.values()]
    if castable := [turn.casts for turn in turns if len(turn.casts) == 1]:
        names = one_of(SORCERY_NAMES[captive] for captive in dict.fromkeys(castable))
        example = str(next(turn for turn in turns if turn.casts))
        hint = msg("you may cast {sorceries} first, as in {example}", sorceries=names, example=example)
        rows.append((msg("Sorcery"), hint))
    return rows


def _heading(turn: EvoqTurn) -> Message:
    """Returns the heading under which a turn is listed: its piece, its sorceries, or "Evocations"."""
    if turn.is_pass:
        return msg("Nothing else is legal")
    if turn.casts:
        return msg("Only with {sorceries}", sorceries=_sorceries(turn.casts))
    if turn.origin == NOWHERE:
        return msg("Evocations")
    return msg("{piece} on {tile}", piece=PIECE_NAMES[turn.piece], tile=NAMES[turn.origin])


def _in_short(turns: list[EvoqTurn]) -> Message:
    """Returns a group of turns as one line of text. A long group with sorceries is cut, captures first."""
    hidden = len(turns) - _MOST_LISTED_WITH_SORCERY
    if turns[0].casts and hidden > 0:
        shown = sorted(turns, key=lambda turn: not turn.captures)[:_MOST_LISTED_WITH_SORCERY]
        return plural(
            "{turns} and {count} more", "{turns} and {count} more", hidden, turns=" ".join(map(str, shown))
        )
    return verbatim(" ".join(map(str, turns)))


def _sorceries(casts: str) -> Message:
    return all_of(SORCERY_NAMES[captive] for captive in casts)
