"""Reads what a sentence names as one unit's chain of actions, without asking whether it is legal."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import NamedTuple

from notation.mentions import RELATIONS, Link, Mention, MentionKind
from notation.vocare.board import TILES
from notation.vocare.state import ATTACK, BUILD, LETTERS, MOVE, REMOVE, SOVEREIGN, State

WALL = "wall"
_SIGNS = {"move": MOVE, "attack": ATTACK, "build": BUILD, "remove": REMOVE, "lower": ATTACK + REMOVE}
_PUTTING = ("place", "add", "make")  # these build if their object is a wall, or if they add to one


class Step(NamedTuple):
    """One action as a sentence gives it. What it leaves open is empty."""

    signs: str = ""  # those that the action may have
    tile: int | None = None
    piece: Mention | None = None  # the unit or wall that is on the tile
    anchor: Mention | None = None  # what the tile is next to
    directions: tuple[str, ...] = ()


@dataclass
class _Phrase:
    """A verb with its objects: "builds two walls, on d4 and e4"."""

    signs: str = ""  # "" if it has no verb
    objects: list[Step] = field(default_factory=list)
    count: int | None = None
    directions: tuple[str, ...] = ()
    is_again: bool = False

    @property
    def moves(self) -> bool:
        return self.signs in ("", MOVE)

    @property
    def has_an_aim(self) -> bool:
        return bool(self.objects or self.directions or self.is_again)


def _is_in_the_phrase(mention: Mention) -> bool:
    return mention.kind is MentionKind.TILE or not (mention.is_listed or mention.kind is MentionKind.ACTION)


class Plan:
    """One unit's chain of actions as a sentence gives it.

    `is_plain` says that none of it was guessed, and `is_whole` that all that was named has a place in it.
    """

    def __init__(self, state: State, mentions: Sequence[Mention]) -> None:
        self.origin: int | None = None
        self.level = 0
        self.is_plain = self.is_whole = True
        self._state, self._phrases = state, [_Phrase()]
        self._unit_word: Mention | None = None  # the last that named the acting unit
        readers = {
            MentionKind.ACTION: self._read_action,
            MentionKind.PIECE: self._read_piece,
            MentionKind.TILE: self._read_tile,
            MentionKind.NUMBER: self._read_number,
            MentionKind.DIRECTION: self._read_direction,
        }
        for at, each in enumerate(mentions):
            self._before, self._after = mentions[max(at - 1, 0)], mentions[at + 1 :]
            (self._read_anchor if each.link in RELATIONS else readers[each.kind])(each)
        self.steps: list[Step] = []
        for phrase in self._phrases:
            self.steps += list(self._steps_of(phrase))

    @property
    def _phrase(self) -> _Phrase:
        return self._phrases[-1]

    def _start(self, signs: str) -> None:
        self._phrases.append(_Phrase(signs))

    def _is_before_a_verb(self) -> bool:
        return any(each.kind is MentionKind.ACTION and not each.is_listed for each in self._after[:1])

    def _read_action(self, action: Mention) -> None:
        phrase, signs = self._phrase, _SIGNS.get(action.value, "")
        if action.value in _PUTTING:
            pieces = [
                each for each in takewhile(_is_in_the_phrase, self._after) if each.kind is MentionKind.PIECE
            ]
            adds = action.value == "add" and all(
                each.value == WALL or each.link is Link.WITH for each in pieces
            )
            builds = any(each.value == WALL and (adds or not each.link) for each in pieces)
            self.is_plain &= builds
            signs = BUILD if builds or adds else MOVE
        if action.value == "again":
            if action.is_listed and phrase.has_an_aim:
                self._start(phrase.signs)
            self._phrase.is_again = True
        elif not signs:
            self.is_whole = False
        elif self._is_verb_of(phrase, action, signs):
            phrase.signs = signs
        else:
            self._start(signs)

    def _is_verb_of(self, phrase: _Phrase, action: Mention, signs: str) -> bool:
        """Whether a verb belongs to the words before it: "b3 is attacked", "make the wall higher"."""
        if not phrase.objects:
            return not action.is_listed and phrase.signs in ("", signs)
        has_its_own_aim = self._after and self._after[0].link is not Link.WITH
        is_passive = self._after or phrase.signs == signs
        return bool(is_passive and not has_its_own_aim and phrase.signs in ("", signs)) and (
            not action.is_listed or (phrase.signs == BUILD and bool(self._after))
        )

    def _read_piece(self, piece: Mention) -> None:
        phrase = self._phrase
        is_said_of_a_tile = piece.describes(self._before)
        if piece.value == WALL:
            self._read_wall(piece)
        elif is_said_of_a_tile and self._before is self._unit_word:
            self._name_unit(piece)
        elif is_said_of_a_tile and phrase.objects and ATTACK in phrase.signs and not phrase.objects[-1].piece:
            phrase.objects[-1] = phrase.objects[-1]._replace(piece=piece)
        elif self._is_victim(piece):
            if phrase.moves and phrase.objects:
                self._start("")
            self._phrase.objects.append(Step(piece=piece))
        else:
            self.is_whole &= piece.link is not Link.TO
            self._name_unit(piece)

    def _is_victim(self, piece: Mention) -> bool:
        if piece.is_enemy is not None or piece.link is Link.WITH:
            return bool(piece.is_enemy)
        # In "takes d5 and the Knight builds" the Knight starts a clause of its own.
        return ATTACK in self._phrase.signs and not (piece.is_listed and self._is_before_a_verb())

    def _name_unit(self, piece: Mention) -> None:
        level = LETTERS.index(piece.value)
        self.is_whole &= self.level in (0, level) and not piece.is_enemy
        self.is_plain &= not self.level
        self.level, self._unit_word = self.level or level, piece

    def _read_wall(self, wall: Mention) -> None:
        """Reads "wall": what is attacked, removed or stepped on if a word says so, and else what is built."""
        phrase = self._phrase
        has_its_tile = any(each.locates(wall) for each in self._after[:1])
        is_said_of_a_tile = phrase.objects and wall.describes(self._before) and not has_its_tile
        is_climbed = phrase.signs == MOVE and not (phrase.has_an_aim or wall.is_listed)
        # After a move, "f3に壁" is a wall to build, unless there is one to step on.
        is_next_step = is_said_of_a_tile and phrase.signs == MOVE and self._before.is_listed
        is_new = is_next_step and not self._has_a_wall(self._before)
        self.is_plain &= is_new or not is_next_step
        if phrase.signs == BUILD:
            self.is_whole &= not wall.is_enemy
        elif is_said_of_a_tile and phrase.signs and not is_new:
            phrase.objects[-1] = phrase.objects[-1]._replace(piece=wall)
        elif is_said_of_a_tile:
            self.is_plain &= wall.is_enemy is None
            self._phrases.append(_Phrase(BUILD, [phrase.objects.pop()]))
        elif wall.is_listed and has_its_tile and not (phrase.moves or self._has_a_wall(self._after[0])):
            self.is_plain = False  # "hit c6, wall d5"
            self._start(BUILD)
        elif not phrase.moves or is_climbed or wall.link in (Link.TO, Link.AT) or wall.is_enemy is not None:
            self.is_plain &= not wall.is_listed  # "and a wall on c5" may be one to build
            self._add(Step(piece=wall), wall.link)
        elif phrase.objects or phrase.directions:
            self._start(BUILD)
        else:
            phrase.signs = BUILD

    def _has_a_wall(self, tile: Mention) -> bool:
        return bool((self._state.own_walls | self._state.enemy_walls) >> TILES[tile.value] & 1)

    def _read_tile(self, mention: Mention) -> None:
        phrase, tile = self._phrase, TILES[mention.value]
        last = phrase.objects[-1] if phrase.objects else Step()
        is_taken_from = (
            mention.link is Link.FROM and REMOVE in phrase.signs and not self._state.friends >> tile & 1
        )
        if (
            last.piece is self._before
            and (is_taken_from or mention.locates(self._before))
            and last.tile is None
        ):
            phrase.objects[-1] = last._replace(tile=tile)
        elif self._is_origin(mention):
            self.is_whole &= not mention.is_enemy
            self.origin, self._unit_word = tile, mention
        elif not self._says_where_it_is(mention):
            self.is_whole &= mention.link not in (Link.WITH, Link.EXCEPT)
            self.is_whole &= mention.link is not Link.FROM or REMOVE in phrase.signs
            is_in_a_list = any(each.kind is MentionKind.TILE and each.is_listed for each in self._after[:1])
            has_an_end = Link.TO in (self._before.link, *(each.link for each in self._after[:1]))
            is_on_the_way = phrase.moves and has_an_end and not is_in_a_list
            self.is_plain &= mention.link is not Link.VIA or is_on_the_way
            self.is_plain &= not (mention.link is Link.AT and phrase.moves)
            self._add(Step(tile=tile), mention.link)

    def _is_origin(self, mention: Mention) -> bool:
        """Whether a tile is named as the one that the unit starts on."""
        phrase, is_friend = self._phrase, bool(self._state.friends >> TILES[mention.value] & 1)
        if self.origin is not None or mention.link in (Link.TO, Link.VIA):
            return False
        if mention.link is Link.WITH or (mention.link is Link.FROM and REMOVE not in phrase.signs):
            return is_friend or not any(each.moves and each.objects for each in self._phrases)
        if self._before is self._unit_word and mention.locates(self._before):
            return is_friend or (
                mention.link is Link.AT and (self._is_before_a_verb() or self._before.link is Link.WITH)
            )
        is_first = phrase.moves and not any(each.has_an_aim for each in self._phrases)
        return is_friend and (is_first or mention.link is Link.FROM)

    def _says_where_it_is(self, mention: Mention) -> bool:
        """Whether a tile only repeats where the unit stands by then: "to d5, and from d5 attack e6"."""
        reached = [step.tile for each in self._phrases if each.moves for step in each.objects]
        tile, is_subject = TILES[mention.value], self._is_before_a_verb()
        if mention.link not in (Link.FROM, Link.WITH) and not (is_subject and mention.link is not Link.TO):
            return False
        if reached and tile == self.origin and (self._phrase.moves or self._before is self._unit_word):
            self.is_whole = False  # a second turn starts here
        return tile == (reached[-1] if reached else self.origin)

    def _add(self, step: Step, link: Link) -> None:
        """Adds an object to the present verb. After another object, "to" starts a move."""
        phrase = self._phrase
        if link is Link.TO and phrase.objects and not phrase.moves and self._before.link is not Link.TO:
            self._start("")
        elif phrase.moves and phrase.directions and phrase.objects:
            self._start(phrase.signs)
        objects = self._phrase.objects
        objects.insert(len(objects) - (link is Link.VIA and self._before.link is Link.TO), step)

    def _read_anchor(self, anchor: Mention) -> None:
        objects = self._phrase.objects
        if objects and objects[-1].tile is None and not anchor.is_listed:
            objects[-1] = objects[-1]._replace(anchor=anchor)
        else:
            objects.append(Step(anchor=anchor))
        self.is_plain = False

    def _read_number(self, number: Mention) -> None:
        phrase = self._phrase
        if phrase.count is not None or (number.is_listed and phrase.has_an_aim):
            is_a_move = any(
                each.kind is MentionKind.DIRECTION or each.link is Link.TO for each in self._after[:1]
            )
            self._start("" if is_a_move else phrase.signs)
        self.is_plain &= len(self._phrase.objects) < 2  # "d4 and e4 twice" may be said of e4 alone
        self._phrase.count = int(number.value)

    def _read_direction(self, direction: Mention) -> None:
        phrase = self._phrase
        is_done = phrase.directions and phrase.count and self._before.kind is MentionKind.NUMBER
        if is_done or (direction.is_listed and phrase.has_an_aim):
            self._start("")
        self._phrase.directions += (direction.value,)

    def _steps_of(self, phrase: _Phrase) -> Iterator[Step]:
        """Yields a phrase's steps: one for each object, or as many as its number says."""
        if phrase.is_again and not phrase.objects and self.steps:
            last = self.steps[-1]
            phrase = replace(phrase, objects=[last], signs=phrase.signs or last.signs)
        if phrase.moves and not (phrase.has_an_aim or phrase.count is not None):
            self.is_plain &= not phrase.signs
            return
        objects = [
            each._replace(signs=phrase.signs, directions=phrase.directions or each.directions)
            for each in phrase.objects or [Step()]
        ]
        count = len(objects) if phrase.count is None else phrase.count
        self.is_whole &= 0 < count <= SOVEREIGN and len(objects) in (1, count)
        self.is_plain &= not phrase.is_again or (phrase.count is None and objects == self.steps[-1:])
        if len(objects) == 1:
            on_the_way = Step(MOVE, directions=phrase.directions) if phrase.moves else objects[0]
            yield from [on_the_way] * (min(count, SOVEREIGN + 1) - 1)
        yield from objects
