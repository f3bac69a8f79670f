"""Words the reason why a turn is illegal, for the player and with the numbers.

The checks are in `rules.py`.
"""

from notation.boards import members
from notation.evoq.board import BOARD, GATES, LINKED, NAMES, NEIGHBOURS, within
from notation.evoq.descriptions import counted_pieces
from notation.evoq.state import (
    BOOST,
    CLOCK,
    DELAY,
    DRAGONIZE,
    ELF,
    EMPTY,
    FLY,
    FUSIONS,
    GUARD,
    PIECE_NAMES,
    POWER,
    SORCERY_NAMES,
    SPEED,
    WINGLESS,
    EvoqTurn,
    Holdings,
    State,
    stats,
)
from notation.messages import Message, all_of, msg, plural, sentences

_COMES_FROM = {
    "G": msg("A Griffin comes from fusing Cerberus and Siren."),
    "P": msg("A Pegasus comes from fusing Unicorn and Siren."),
    "D": msg("A Dragon comes from fusing Griffin and Unicorn, or Pegasus and Cerberus."),
}
_RECIPES = msg(
    "The recipes: Cerberus and Siren make a Griffin; Unicorn and Siren make a Pegasus; "
    "Griffin and Unicorn make a Dragon; Pegasus and Cerberus make a Dragon."
)


def wrong_piece(state: State, piece: str, origin: int) -> Message:
    if not state.friends >> origin & 1:
        # Translators: {occupant} is a whole clause, such as "d3 is empty" or "d3 holds your own Siren".
        return msg(
            "{occupant}, so you have nothing to move there. You play {side}.",
            occupant=_occupant(state, origin),
            side=state.side.label,
        )
    tile, actual = NAMES[origin], PIECE_NAMES[state.board[origin]]
    if piece == ELF:
        return msg("the piece on {tile} is your {actual}, not an Elf.", tile=tile, actual=actual)
    return msg(
        "the piece on {tile} is your {actual}, not a {piece}.",
        tile=tile,
        actual=actual,
        piece=PIECE_NAMES[piece],
    )


def occupied_target(state: State, turn: EvoqTurn) -> Message:
    # Translators: {occupant} is a whole clause, such as "d3 holds your own Siren".
    reason = msg("a move ends on an empty hex, and {occupant}.", occupant=_occupant(state, turn.target))
    return sentences(reason, _fusion_hint(state, turn))


def no_enemy(state: State, target: int) -> Message:
    # Translators: {occupant} is a whole clause, such as "d3 is empty".
    return msg("x captures an enemy, and {occupant}.", occupant=_occupant(state, target))


def no_friend(state: State, target: int) -> Message:
    # Translators: {occupant} is a whole clause, such as "d3 is empty".
    return msg("it fuses with a friend, and {occupant}.", occupant=_occupant(state, target))


def no_room_to_evoke(state: State, target: int) -> Message:
    # Translators: {occupant} is a whole clause, such as "d3 holds your own Siren".
    return msg("you evoke on an empty hex, and {occupant}.", occupant=_occupant(state, target))


def far_from_elf(elf: int, target: int) -> Message:
    return msg(
        "you evoke next to your Elf, which is on {elf} and does not touch {target}.",
        elf=NAMES[elf],
        target=NAMES[target],
    )


def no_captive(own: Holdings, captive: str) -> Message:
    sorcery, piece = SORCERY_NAMES[captive], PIECE_NAMES[captive]
    if not own.pits:
        return msg(
            "{sorcery} takes a captured {piece} from your pits, and they are empty.",
            sorcery=sorcery,
            piece=piece,
        )
    return msg(
        "{sorcery} takes a captured {piece} from your pits, and they hold {captives}.",
        sorcery=sorcery,
        piece=piece,
        captives=counted_pieces(own.pits),
    )


def not_evocable(piece: str) -> Message:
    return sentences(msg("only a Cerberus, Unicorn or Siren can be evoked."), _COMES_FROM.get(piece))


def not_in_deck(own: Holdings, piece: str) -> Message:
    if not own.deck:
        return msg("your deck has no {piece}. It is empty.", piece=PIECE_NAMES[piece])
    return msg(
        "your deck has no {piece}. It holds {pieces}.",
        piece=PIECE_NAMES[piece],
        pieces=counted_pieces(own.deck),
    )


def wrong_recipe(piece: str, partner: str) -> Message:
    pair = {"piece": PIECE_NAMES[piece], "partner": PIECE_NAMES[partner]}
    if result := FUSIONS.get(piece + partner):
        return msg("{piece} and {partner} make a {result}.", result=PIECE_NAMES[result], **pair)
    return sentences(msg("{piece} and {partner} do not fuse.", **pair), _RECIPES)


def full_pits(captives: str) -> Message:
    return msg(
        "you would hold four captives ({captives}) and have three pits. "
        "Name one of the four to give back, after a slash.",
        captives=counted_pieces(captives),
    )


def too_weak(state: State, turn: EvoqTurn, own: Holdings) -> Message:
    """Explains that an attack lacks power, with each piece's share and the defender's strength."""
    board, victim = state.board, state.board[turn.target]
    ours = stats(own.circle, state.other.circle)
    supporters = list(members(state.friends & NEIGHBOURS[turn.target] & ~(1 << turn.origin)))
    shares = [msg("{piece} {power}", piece=PIECE_NAMES[turn.piece], power=ours[turn.piece].power)]
    shares += [
        msg(
            "{piece} on {tile} {power}",
            piece=PIECE_NAMES[board[at]],
            tile=NAMES[at],
            power=ours[board[at]].power,
        )
        for at in supporters
    ]
    defence = stats(state.other.circle, own.circle)[victim].defence
    helping = _active(state.other.circle, GUARD + BOOST + (DRAGONIZE if victim != ELF else ""))
    reason = msg(
        "your power there is {power} ({shares}) and the {piece} has {defence}. You need more.",
        power=sum(ours[board[cell]].power for cell in [turn.origin, *supporters]),
        shares=tuple(shares),
        piece=PIECE_NAMES[victim],
        defence=_under_sorcery(defence, POWER[victim], helping),
    )
    return sentences(reason, _fusion_hint(state, turn))


def no_path(state: State, turn: EvoqTurn, own: Holdings) -> Message:
    """Explains why a piece cannot reach its target: its speed, the distance, and any obstacle."""
    piece, target = PIECE_NAMES[turn.piece], NAMES[turn.target]
    if turn.fuses_into and not GATES >> turn.target & 1:
        return msg("a fusion ends with a teleport onto a gate, and {target} is no gate.", target=target)
    speed = stats(own.circle, state.other.circle)[turn.piece].speed
    shown = _under_sorcery(speed, SPEED[turn.piece], _changing_speed(turn.piece, own, state.other))
    if not speed:
        return msg("your {piece} has speed {speed}, so it cannot move or attack.", piece=piece, speed=shown)

    open_gates = GATES & ~((state.friends | state.enemies) ^ 1 << turn.origin)
    if needed := _steps(turn, BOARD ^ state.enemies, open_gates):
        reason = plural(
            "your {piece} has speed {speed}, and {target} is {count} step away.",
            "your {piece} has speed {speed}, and {target} is {count} steps away.",
            needed,
            piece=piece,
            speed=shown,
            target=target,
        )
    else:
        reason = msg(
            "your {piece} has speed {speed}, and no path leads to {target}.",
            piece=piece,
            speed=shown,
            target=target,
        )
    return sentences(reason, _obstacle(state, turn, speed, open_gates))


def _obstacle(state: State, turn: EvoqTurn, speed: int, open_gates: int) -> Message | None:
    """Returns the rule that blocks the path which the player probably had in mind, or None."""
    if turn.fuses_into:
        return msg("The last step of a fusion is a teleport, from a linked gate with no other piece on it.")
    passable = BOARD ^ state.enemies
    if (
        turn.captures
        and LINKED[within(turn.origin, speed - 1, passable, open_gates) & open_gates] >> turn.target & 1
    ):
        rule = msg("The last step of an attack is a walk, never a teleport.")
        return sentences(rule, _fusion_hint(state, turn))
    if 0 < _steps(turn, BOARD, open_gates) <= speed:
        return msg("It cannot walk through enemies.")
    if 0 < _steps(turn, passable, GATES & ~state.enemies) <= speed:
        return msg("It cannot teleport from or to a gate on which another piece stands.")
    if 0 < _steps(turn, BOARD, GATES) <= speed:
        return msg("An enemy on a gate blocks the short way.")
    return None


def _steps(turn: EvoqTurn, passable: int, open_gates: int) -> int:
    """Returns the length of the shortest path for a turn, or 0 if there is none."""
    before, steps = 0, 1
    while (reached := within(turn.origin, steps - 1, passable, open_gates)) != before:
        walks = not turn.fuses_into and NEIGHBOURS[turn.target] & reached
        teleports = (turn.fuses_into or not turn.captures) and LINKED[reached & open_gates] >> turn.target & 1
        if walks or teleports:
            return steps
        before, steps = reached, steps + 1
    return 0


def _occupant(state: State, cell: int) -> Message:
    """Returns a clause that says what stands on a hex, such as "d3 is empty"."""
    tile = NAMES[cell]
    if state.board[cell] == EMPTY:
        return msg("{tile} is empty", tile=tile)
    piece = PIECE_NAMES[state.board[cell]]
    if state.friends >> cell & 1:
        return msg("{tile} holds your own {piece}", tile=tile, piece=piece)
    return msg("{tile} holds {side}'s {piece}", tile=tile, side=state.side.other.label, piece=piece)


def _fusion_hint(state: State, turn: EvoqTurn) -> Message | None:
    """Returns a sentence on how to write a fusion, if the turn may have been meant as one."""
    result = FUSIONS.get(turn.piece + state.board[turn.target])
    is_dragonized = DRAGONIZE in state.own.circle + turn.casts + (state.other.circle if turn.captures else "")
    if result and GATES >> turn.target & 1 and not is_dragonized:
        return msg("A fusion is written with ={letter} or the word fuse.", letter=result)
    return None


def _under_sorcery(number: int, usual: int, causes: list[Message]) -> Message | int:
    """Returns a speed or a power to show, with its usual value and the causes if sorceries changed it."""
    if number == usual:
        return number
    # Translators: a speed or a power that sorceries have changed, as in "3 (2 without Boost)".
    return msg("{number} ({usual} without {sorceries})", number=number, usual=usual, sorceries=all_of(causes))


def _changing_speed(piece: str, own: Holdings, other: Holdings) -> list[Message]:
    """Returns the names of both sides' active sorceries that affect a piece's speed."""
    flies = (piece == ELF or DRAGONIZE not in own.circle) and piece in WINGLESS
    ours = _active(own.circle, CLOCK + (FLY if flies else "") + (DRAGONIZE if piece != ELF else ""))
    theirs = [msg("the enemy's {sorcery}", sorcery=name) for name in _active(other.circle, DELAY + CLOCK)]
    return ours + theirs


def _active(circle: str, among: str) -> list[Message]:
    """Returns the names of the sorceries in a circle whose letters are in `among`."""
    return [SORCERY_NAMES[captive] for captive in circle if captive in among]
