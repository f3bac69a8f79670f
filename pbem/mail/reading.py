"""Finds the commands among a person's lines. A line counts only if the whole of it is one."""

import re
from collections.abc import Iterable, Sequence

import notation
from notation import Likeness
from notation.prose import shortened
from pbem.mail.commands import VERBS, Command, Verb
from pbem.mail.commands.game import MOVE, split_number
from pbem.play.refusal import Refusal

_LONGEST_LINE = 2000
_MOST_COMMANDS = 20
_MOST_WRAPPED_LINES = 30
_SHORTEST_WRAPPED_LINE = 40

# What apps add to text that they took for an address: `C@e3<mailto:C@e3>`, `bo@x.org <bo@x.org>`.
_AUTO_LINK = re.compile(r" ?[<\[(]mailto:[^\s>\])]{0,300}[>\])]|(?<!\S)(\S{3,300}) <\1>", re.IGNORECASE)
_DECORATION = " *_`\"'“”‘’"
_COURTESY = re.compile(
    r"\b(?:i|please|pls|thanks|thank you|now|it|the|this|game|want to|will|sorry|ok)\b|[^\w\s]"
)
# Players know these from other servers. Passing over one in silence would look like obeying it.
_NOT_OFFERED = re.compile(
    r"draw|offer (?:a )?draw|undo|takeback|claim|(?:say|preview) .*|if \S*\d\S* then .*"
)


def read_commands(lines: Sequence[str], games: Iterable[notation.Game], author: str = "") -> list[Command]:
    """The commands in order, each once. Raises `Refusal` for a line that is nearly one.

    games: those whose turns are looked for
    author: the sender's name, whose words in a sign-off are not taken for slips
    """
    reader = _Reader([_tidy(line) for line in lines], list(games), set(re.findall(r"\w+", author.lower())))
    commands: dict[Command, None] = {}
    index = 0
    while index < len(lines):
        command, used = reader.read_at(index)
        if command:
            commands[command] = None
        if len(commands) > _MOST_COMMANDS:
            raise Refusal(f"A mail may hold at most {_MOST_COMMANDS} commands.")
        index += used
    return list(commands)


def _tidy(line: str) -> str:
    if len(line) > _LONGEST_LINE:
        return ""
    if "@" in line:
        line = _AUTO_LINK.sub(lambda link: link[1] or "", line)
    return " ".join(line.split()).lstrip(_DECORATION).rstrip(_DECORATION + ".!。")


class _Reader:
    def __init__(self, lines: list[str], games: list[notation.Game], author: set[str]) -> None:
        self._lines = lines
        self._games = games
        self._author = author

    def read_at(self, index: int) -> tuple[Command | None, int]:
        """The command that starts on a line, and how many lines it takes."""
        line = self._lines[index]
        word, _, rest = line.partition(" ")
        verb = VERBS.get(word.lower().rstrip(":"))
        if not line or (verb is None and line.lower() in self._author):
            return None, 1
        if verb and verb is not MOVE:
            command, used = self._wrapped_command(index, verb, rest)
            if command:
                return command, used
        elif found := self._wrapped_turn(index, rest if verb else line, announced=verb is MOVE):
            return found
        self._refuse_if_near(line.lower())
        return None, 1

    def _paragraph(self, index: int) -> list[str]:
        """The lines after this one that could be the rest of it."""
        following = self._lines[index + 1 : index + _MOST_WRAPPED_LINES]
        return following[: following.index("")] if "" in following else following

    def _wrapped_command(self, index: int, verb: Verb, arguments: str) -> tuple[Command | None, int]:
        used = 1
        for line in self._paragraph(index):
            if not verb.continues(arguments, line):
                break
            arguments, used = f"{arguments} {line}".strip(), used + 1
        tidy = verb.read(arguments)
        return (None if tidy is None else Command(verb, tidy)), used

    def _wrapped_turn(self, index: int, text: str, announced: bool) -> tuple[Command, int] | None:
        likeness = self._likeness(text)
        if likeness is Likeness.PROSE:
            return None
        parts, best = [text], 1
        for line in self._paragraph(index):
            if not self._continues(" ".join(parts), parts[-1], line):
                break
            parts.append(line)
            if self._likeness(" ".join(parts)) is Likeness.TURN:
                best = len(parts)
        if best == 1 and likeness is Likeness.SCRAP and not announced:
            return None
        turn = " ".join(parts[:best]).strip()
        if turn.endswith(","):
            raise Refusal(f'"{shortened(turn)}" ends in a comma, so it looks cut off. Send the whole turn.')
        return Command(MOVE, turn), best

    def _continues(self, so_far: str, previous: str, line: str) -> bool:
        likeness = self._likeness(line)
        if likeness in (Likeness.PROSE, Likeness.MISTYPED):
            return False
        # `b1-b2` over `c1-c2` could be one chain. It is two turns unless the first looks cut off.
        both_whole = likeness is Likeness.TURN and self._likeness(so_far) is Likeness.TURN
        looks_cut = (
            previous.endswith(",") or len(previous) >= _SHORTEST_WRAPPED_LINE or re.match(r"-\w", line)
        )
        return not both_whole or bool(looks_cut)

    def _likeness(self, text: str) -> Likeness:
        found = {game.likeness(split_number(text)[2]) for game in self._games}
        order = (Likeness.TURN, Likeness.PART, Likeness.MISTYPED, Likeness.SCRAP, Likeness.PROSE)
        return next(likeness for likeness in order if likeness in found)

    def _refuse_if_near(self, line: str) -> None:
        if _NOT_OFFERED.fullmatch(line):
            raise Refusal(f'This server has no command "{shortened(line, 40)}". Reply "help" for a list.')
        words = _COURTESY.sub(" ", line).split()
        if not words or words[0] in self._author:
            return
        for name, verb in VERBS.items():
            if len(name) > 3 and len(words) == 1 and words[0] == name:
                raise Refusal(f'"{shortened(line)}" is nearly a command. To give it, write only "{name}".')
            if _is_slip(words[0], name) and (len(words) == 1 or ("WHO" in verb.usage and "@" in line)):
                raise Refusal(f'"{shortened(line)}" is no command. Did you mean "{name}"?')


def _is_slip(typed: str, word: str) -> bool:
    """One letter wrong, missing, extra or swapped. A short word must be closer, or `Love` would be `move`."""
    if typed == word or typed[0] != word[0] or abs(len(typed) - len(word)) > 1 or len(word) < 4:
        return False
    at = next(
        (i for i, pair in enumerate(zip(typed, word, strict=False)) if pair[0] != pair[1]),
        min(len(typed), len(word)),
    )
    ours, theirs = word[at:], typed[at:]
    swapped = len(ours) > 1 and theirs == ours[1] + ours[0] + ours[2:]
    return swapped or (len(word) > 5 and (theirs in (ours[1:], theirs[:1] + ours, theirs[:1] + ours[1:])))
