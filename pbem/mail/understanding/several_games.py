"""Reads a reply to a mail that showed several games. Each line names its game, and is read for that one."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import groupby

from notation.typed import fold
from pbem.mail.commands.talk import SAY
from pbem.mail.understanding.meaning import Meaning, Situation
from pbem.mail.understanding.stages import understand

MOST_LINES = 400
MOST_GAMES = 100

_GAME = r"(?:game ?#?|#|対局 ?|ゲ[ー-]ム ?|第)([0-9]{1,9})(?![0-9])(?:局目?|番)?"
_ANYWHERE = re.compile(_GAME, re.IGNORECASE)
# A bare number needs its colon: "2. Ud1-d3" is the second of a list, or has its move number.
_IN_FRONT = re.compile(
    rf"[-*・ ]*(?:(?:in )?{_GAME}|([0-9]{{1,9}})(?= ?:(?![0-9])))[ :,、)-]*(?:では|は)?", re.IGNORECASE
)


def understand_each(
    lines: Sequence[str], shown: Collection[int], situation_in: Callable[[int | None], Situation]
) -> dict[int | None, tuple[list[str], Meaning]]:
    """Each game's lines and their meaning, in the order typed. Last, under None, is what is for no game.

    Words that name no game may be second thoughts about any, so each game's lines are also read with those.
    """
    sections, loose = _sections(lines[:MOST_LINES], shown)
    general: list[str] = []
    remarks: list[tuple[int | None, list[str]]] = []
    is_doubtful = len(lines) > MOST_LINES or len(sections) > MOST_GAMES
    for number, run in loose:
        meaning = understand(run, "", situation_in(number))
        if _is_empty(meaning):
            remarks.append((number, run))
            continue
        is_doubtful |= bool(meaning.words) and not any(each.verb is SAY for each in meaning.commands)
        if number is None:
            general += [*run, ""]
    meanings: dict[int | None, tuple[list[str], Meaning]] = {}
    for number, own in list(sections.items())[:MOST_GAMES]:
        situation = situation_in(number)
        meaning = understand(own, "", situation)
        around = [line for under, run in remarks if under != number for line in ("", *run)]
        if meaning.commands and (
            is_doubtful
            or (around and understand([*own, *around], "", situation).commands != meaning.commands)
        ):
            meaning = replace(meaning, commands=[], readings=[meaning.commands])
        meanings[number] = own, meaning
    if general:
        meanings[None] = general, understand(general, "", situation_in(None))
    return meanings


def names_a_game(lines: Sequence[str], shown: Collection[int]) -> bool:
    return bool(_sections(lines[:MOST_LINES], shown)[0])


def _is_empty(meaning: Meaning) -> bool:
    return not (meaning.commands or meaning.readings or meaning.fault)


def _sections(
    lines: Sequence[str], shown: Collection[int]
) -> tuple[dict[int, list[str]], list[tuple[int | None, list[str]]]]:
    """Each game's lines; and the runs of lines that name none, each with the game that it hangs under."""
    sections: dict[int, list[str]] = {}
    unnamed: list[tuple[int, int | None, str]] = []
    current, breaks = None, 0
    for line in lines:
        number, rest = _named(line, shown)
        if number is not None:
            current, breaks = number, breaks + 1
            sections.setdefault(number, []).extend([rest] if rest else [])
        elif not line:
            current, breaks = current if current and not sections[current] else None, breaks + 1
        else:
            unnamed.append((breaks, current, line))
            if current:
                sections[current].append(line)
    runs = [(under, [each[2] for each in run]) for (_, under), run in groupby(unnamed, lambda each: each[:2])]
    return {number: own for number, own in sections.items() if own}, runs


def _named(line: str, shown: Collection[int]) -> tuple[int | None, str]:
    """The game that a line names, and the line as a reply to that game's own mail would have it."""
    start = "".join(fold(letter)[:1] or " " for letter in line[:40])
    if front := _IN_FRONT.match(start):
        number, rest = int(front[1] or front[2]), line[front.end() :].strip()
        if number in shown or front[1]:
            return number, rest if number in shown or not rest else f"game {number}: {rest}"
    numbers = set(_ANYWHERE.findall(fold(line[:400])))
    return (int(numbers.pop()), line) if len(numbers) == 1 else (None, line)
