"""Splits lines into games, tags and tokens. It knows no game and plays no turn."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress

from notation.messages import msg, shortened
from notation.records import results
from notation.records.raw_game import RawGame, rejoined
from notation.records.source import LONGEST_GAME, LOST_CHARACTER
from notation.records.tags import KNOWN, RESULTS, is_known, spelled
from notation.typed import fold

_INVISIBLE = "\ufeff\u200b\u200c\u200d\u2060"
_GAP = rf"[\s{_INVISIBLE}]"
_OPENING_QUOTES = '"“”„‟«»‘'
_QUOTES = _OPENING_QUOTES + "’"
_TAG_OPENING = rf"\[{_GAP}*(\w[-\w+#=:]*){_GAP}*"
_STRICT_TAG = re.compile(rf'{_TAG_OPENING}"((?:[^"\\]|\\.)*+)"{_GAP}*\]')
_LOOSE_TAG = re.compile(rf"{_TAG_OPENING}[{_OPENING_QUOTES}](.*?)[{_QUOTES}]{_GAP}*+\]")
_BROKEN_TAG = re.compile(rf"{_TAG_OPENING}([{_OPENING_QUOTES}]?)")
_SWALLOWED_TAG = re.compile(rf"\]{_GAP}*{_TAG_OPENING}[{_QUOTES}]")
_SWALLOWED_TURNS = re.compile(r"[0-9]\. ?[A-Z]\S*[0-9]|\s(?:\*|1-0|0-1)\s")
_MARGIN = re.compile(rf"(?:{_GAP}|>)*+")
_TOKEN = re.compile(rf"{_GAP}*+([\[{{;()}}]|\$[0-9]*|[^\s\ufeff\[{{;()}}$]+)")
_LAST_WORDS = re.compile(r"[^\[{;]{1,24}+(?![^\[{;])")  # of a line, or before a comment or a tag
_SPACED_SCORE = re.compile(r"[0-9½][^\s\[{;()]{0,2}+(?: *[-:–—−] *| )[0-9½][^\s\[{;()]{0,3}+(?![^\s\[{;])")
# Most lines of most files are one of these two, and need no closer look. A result in words has a w.
_PLAIN_TAG = re.compile(r'\[([A-Za-z]+) "([^"\\\n]*+)"\]\n')
_PLAIN_TURNS = re.compile(r"[0-9A-VX-Za-vx-z][-+,./0-9=@A-VX-Za-vx-z~ ]*+\*?\n")
_PLAIN_HEADER = r'((?:\[[A-Za-z]++ "[^"\\\n]*+"\]\n)++)'
_PLAIN_GAME = re.compile(_PLAIN_HEADER + r"([-+,./0-9=@A-VX-Za-vx-z~ *\n]*+)")
_ANNOTATED_GAME = re.compile(_PLAIN_HEADER + r"((?:[-+,./0-9=@A-VX-Za-vx-z~ *\n()$!?]++|\{[^{}\[]*+\})*+)")
_USUAL_TOKEN = re.compile(r"[0-9]+\.+|[A-Za-z][!-~]*[0-9][!-~]*|[()]|\$[0-9]*")  # surely no result
_GLUED_MARKER = re.compile(r"(.*[0-9.])(\*)")

# Made once, because a damaged file can give cause for it at every token.
_MAY_LACK_A_BRACE = msg(
    "A comment holds turns and another {opening}, so it may lack its {closing}.", opening="{", closing="}"
)


class Splitter:
    """A game ends at its closing marker, or where the tags of the next one begin."""

    def __init__(self, blocks: Iterable[str], tags_only: bool = False) -> None:
        """With `tags_only`, a game that has tags may come without its tokens."""
        self._blocks = iter(blocks)
        self._block, self._at, self._next_number = "", 0, 1
        self._tags_only = tags_only
        self._put_back: deque[tuple[int, str]] = deque()
        self._game: RawGame | None = None
        self._finished: list[RawGame] = []
        self._quoted = False
        self._last_gap = 0  # the number of the last empty line
        self.line_number = 0

    def __iter__(self) -> Iterator[RawGame]:
        return rejoined(self._games())

    def _games(self) -> Iterator[RawGame]:
        while True:
            if self._game is None and not self._put_back and (game := self._tidy_game()):
                yield game
                continue
            line = self._next_line()
            if line is None:
                break
            if not self._read_plain_line(line):
                self._read_line(line)
                if self._game and self._game.marker:
                    self._finish()
            if self._finished:
                yield from self._finished
                self._finished.clear()
        if self._game:
            yield self._game

    def _next_line(self) -> str | None:
        if self._put_back:
            self.line_number, line = self._put_back.popleft()
            return line
        if self._at == len(self._block):
            self._block, self._at = next(self._blocks, ""), 0
            if not self._block:
                return None
        end = self._block.find("\n", self._at) + 1
        line = self._block[self._at : end or None]
        self.line_number = self._next_number
        self._at, self._next_number = self._at + len(line), self._next_number + bool(end)
        return line

    def _tidy_game(self) -> RawGame | None:
        """A short cut for a whole game in much the form that is written. None if the next is not one."""
        match = (_ANNOTATED_GAME if self._tags_only else _PLAIN_GAME).match(self._block, self._at)
        if match is None or match.end() - self._at > LONGEST_GAME:
            return None
        header, movetext = match.groups()
        *turns, marker = movetext.rsplit(None, 1) or [""]
        text = "".join(turns)
        if marker not in RESULTS or movetext[-1] != "\n" or "*" in text or results.may_hold_a_score(text):
            return None
        pairs = _PLAIN_TAG.findall(header)
        tags = dict(pairs)
        if not tags.keys() <= KNOWN:
            tags = {spelled(name): value for name, value in pairs}
        if len(tags) < len(pairs):
            return None
        first = self._next_number
        game = RawGame(first, tags, marker=marker, has_movetext=True)
        self._at, self._next_number = match.end(), first + len(pairs) + movetext.count("\n")
        self.line_number = self._last_gap = self._next_number - 1
        if not self._tags_only:
            game.tag_lines = {name: line for line, name in enumerate(tags, first)}
            game.rows = list(enumerate(map(str.split, text.split("\n")), first + len(pairs)))
            game.marker_line = first + len(pairs) + movetext.rstrip().count("\n")
        return game

    def _read_plain_line(self, line: str) -> bool:
        """A short cut for the usual lines of a game that has begun. False if this is not one."""
        game, number = self._game, self.line_number
        if line == "\n":
            self._last_gap = number
            return True
        if game is None or game.size + len(line) > LONGEST_GAME:
            return False
        if tag := _PLAIN_TAG.match(line):
            name = spelled(tag[1])
            if game.has_movetext or game.rows or name in game.tags:
                return False
            game.tags[name], game.tag_lines[name] = tag[2], number
        elif _PLAIN_TURNS.match(line) and not results.is_loose(game.tags.get("Result")):
            words = line.split()
            marker = words.pop() if words[-1] in RESULTS else None
            if results.may_hold_a_score(" ".join(words)) or (line[-2] == "*" and not marker):
                return False
            game.rows.append((number, words))
            game.has_movetext = True
            if marker:
                game.marker, game.marker_line = marker, number
                self._finish()
        else:
            return False
        game.size += len(line)
        return True

    def _read_line(self, line: str) -> None:
        text = _without_margin(line)
        if not text:
            self._last_gap = self.line_number
        if not text or text[0] == "%":
            return
        self._quoted = ">" in line[: len(line) - len(text)]
        if len(line) > LONGEST_GAME:
            self._add([], len(line))
            return
        at = 0
        while match := _TOKEN.match(text, at):
            token, at = match[1], match.end()
            self._begin_token(text, match)
            if token == "[":
                at = self._read_tag(text, at - 1)
            elif token == "{":
                text, at = self._read_comment(text, at)
            elif token == ";":
                self._add_comment(text[at:])
                return
            elif token in RESULTS and text[at : at + 9].lstrip().startswith(")"):
                self._current().fail(
                    self.line_number,
                    msg("A variation has no result of its own, such as {result}.", result=token),
                )
            elif not _USUAL_TOKEN.fullmatch(token) and (end := self._read_result(text, match.start(1), at)):
                at = end
            elif token.isascii() and token[-1] != "*":
                self._add([token], len(token) + 1)
            else:
                for word in fold(token).split():
                    self._read_word(word)

    def _begin_token(self, text: str, token: re.Match[str]) -> None:
        """Lets a subclass note each token before it is read. `text` is the end of the present line."""

    def _read_result(self, text: str, start: int, end: int) -> int | None:
        """If a result begins with the token at that place, close the game and return the result's end."""
        tags = self._game.tags if self._game and not self._game.marker else {}
        last = _LAST_WORDS.match(text, start)
        result = last and results.at_end_of_line(last[0], tags)
        # After a proper Result tag, 0-0 may be castling, and a chess game should be reported once.
        if last and result and not (last[0].strip() == "0-0" and tags.get("Result") in RESULTS):
            self._close(result)
            return last.end()
        if spaced := _SPACED_SCORE.match(text, start):
            end = spaced.end() if results.as_score(spaced[0]) else end
        result = results.as_score(text[start:end])
        if result in RESULTS and not text[end : end + 9].lstrip().startswith(")"):
            self._close(result)
            return end
        return None

    def _close(self, result: str) -> None:
        game = self._current()
        game.marker, game.marker_line = result, self.line_number

    def _read_word(self, word: str) -> None:
        if glued := _GLUED_MARKER.fullmatch(word):
            self._add([glued[1]], len(word))
            word = glued[2]
        if word in RESULTS:
            self._close(word)
        else:
            self._add([word], len(word) + 1)

    def _read_tag(self, text: str, start: int) -> int:
        match = _STRICT_TAG.match(text, start) or _LOOSE_TAG.match(text, start)
        opening = match or _BROKEN_TAG.match(text, start)
        follows_words = text[max(0, start - 20) : start].rstrip()[-1:] not in (
            "",
            "]",
        )  # as in the title `Games [Round one]`
        if not opening or not (match or opening[2] or (is_known(opening[1]) and not follows_words)):
            self._add(["["], 1)
            return start + 1
        name = spelled(opening[1])
        game = self._game_for_tag(name)
        if match is None or (match.re is _LOOSE_TAG and _SWALLOWED_TAG.search(match[2])):
            game.fail(
                self.line_number,
                msg('The tag {text} must be like [{name} "value"].', text=shortened(text[start:]), name=name),
            )
            return len(text)
        value = re.sub(r'\\(["\\])', r"\1", match[2]) if "\\" in match[2] else match[2]
        if game.grow(self.line_number, match.end() - start):
            game.add_tag(self.line_number, name, value)
        return match.end()

    def _game_for_tag(self, name: str) -> RawGame:
        """A game with no turns and no marker can end only where a tag comes again."""
        previous = self._game
        if previous is None or previous.has_movetext or previous.marker:
            self._finish()
        elif previous.rows and not (previous.tags or previous.doubts):
            previous.doubts.append(
                (previous.line, msg("A comment above the tags is kept, before this game's first turn."))
            )
        elif name in previous.tags:
            self._cut(previous, name)
        return self._current()

    def _cut(self, previous: RawGame, repeated: str) -> None:
        """Begin a game at a repeated tag, or at an empty line before it. `rejoined` may undo this."""
        after_gap = [name for name, line in previous.tag_lines.items() if line > self._last_gap]
        self._finish()
        game = self._current()
        if repeated not in after_gap and not (after_gap and repeated == "Event"):
            game.follows_gap = True
            for name in after_gap:
                game.add_tag(previous.tag_lines.pop(name), name, previous.tags.pop(name))
        # A comment below the tags is all the movetext of a game.
        previous.is_cut_off = not previous.rows or previous.rows[-1][0] <= max(previous.tag_lines.values())

    def _read_comment(self, text: str, start: int) -> tuple[str, int]:
        """Read to the closing brace, and return the line and the place at which to go on."""
        if (end := text.find("}", start)) >= 0:
            self._add_comment(text[start:end])
            return text, end + 1
        opened, size = self.line_number, 0
        taken: list[tuple[int, str]] = []
        next_game: int | None = None
        while size <= LONGEST_GAME and (line := self._next_line()) is not None:
            if next_game is None and (tag := _LOOSE_TAG.match(_without_margin(line))) and is_known(tag[1]):
                next_game = len(taken)
            taken.append((self.line_number, line))
            size += len(line)
            before, brace, after = line.partition("}")
            if next_game is not None and "{" in before:
                break  # That brace opens a comment of a later game, so ours was never closed.
            if brace:
                body = [line for _, line in taken[:-1]] + [before]
                self._add_comment(
                    " ".join([text[start:], *(map(_without_margin, body) if self._quoted else body)])
                )
                return after, 0
        game = self._game or self._current()
        if next_game is None:
            game.grow(self.line_number, size)
        else:
            self._put_back.extendleft(reversed(taken[next_game:]))
        game.has_movetext = True
        game.fail(opened, msg("A comment opens here with {brace} and is never closed.", brace="{"))
        return "", 0

    def _add_comment(self, text: str) -> None:
        # A comment on the line of a closing marker still belongs to that game.
        game = self._game or self._current()
        if "\ufffd" in text:
            game.doubts.append((self.line_number, LOST_CHARACTER))
        if "{" in text and _SWALLOWED_TURNS.search(text.rpartition("{")[0]):
            game.doubts.append((self.line_number, _MAY_LACK_A_BRACE))
        if game.grow(self.line_number, len(text) + 2):
            game.rows.append((self.line_number, ["{" + " ".join(text.split())]))

    def _add(self, tokens: list[str], size: int) -> None:
        game = self._current()
        game.has_movetext = True
        if game.grow(self.line_number, size):
            game.rows.append((self.line_number, tokens))

    def _current(self) -> RawGame:
        if self._game and self._game.marker:
            self._finish()
        if self._game is None:
            self._game = RawGame(self.line_number)
        return self._game

    def _finish(self) -> None:
        if self._game:
            self._finished.append(self._game)
        self._game = None


class Place(int):
    """A line number that also has the columns at which a token starts and ends on that line."""

    start = end = 0


class _OutOfTokens(Exception):
    pass


class BoundedSplitter(Splitter):
    """A splitter that stops after so many tokens, and gives the line number of each as a `Place`.

    It takes no short cuts, since those pass over the tokens.
    """

    def __init__(self, text: str, most_tokens: int) -> None:
        super().__init__([text])
        self.tokens_left = most_tokens  # below 0 if the text had more
        self._line_length, self._place = 0, Place()

    def _next_line(self) -> str | None:
        line = super()._next_line() if self.tokens_left >= 0 else None
        self._line_length = len(line or "")
        return line

    def _tidy_game(self) -> None:
        return None

    def _read_plain_line(self, line: str) -> bool:
        return False

    def _read_line(self, line: str) -> None:
        self.tokens_left -= 1
        with suppress(_OutOfTokens):
            super()._read_line(line)

    def _begin_token(self, text: str, token: re.Match[str]) -> None:
        start, end = token.span(1)
        # A long word costs more to read, and a character beyond ASCII may fold into several words.
        self.tokens_left -= (end - start + 11) // 12 if token[1].isascii() else end - start
        if self.tokens_left < 0:
            raise _OutOfTokens
        self.line_number = self._place = place = Place(self.line_number)
        margin = self._line_length - len(text)
        place.start, place.end = margin + start, margin + end

    def _read_tag(self, text: str, start: int) -> int:
        end = super()._read_tag(text, start)
        self._place.end = self._place.start + end - start
        return end

    def _read_result(self, text: str, start: int, end: int) -> int | None:
        if result_end := super()._read_result(text, start, end):
            self._place.end += result_end - end
        return result_end

    def _read_comment(self, text: str, start: int) -> tuple[str, int]:
        end = text.find("}", start) + 1
        self._place.end += end - start if end else len(text[start:].partition(" ")[0])
        return super()._read_comment(text, start)


def _without_margin(line: str) -> str:
    margin = _MARGIN.match(line)
    return line[margin.end() :] if margin else line
