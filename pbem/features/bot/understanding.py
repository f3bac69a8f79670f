"""Finds the level that a player asks for after a game against the bot: "Again, but easier"."""

from collections.abc import Mapping

from notation.engine.search import LEVELS
from pbem.mail.understanding.lexicon import Role
from pbem.mail.understanding.meaning import Filling, Slot, WishFinder, Wording

LEVEL_STEP = "level_step"  # the table of words for one level up or down


class LevelFinder(WishFinder):
    def slots(self) -> Mapping[str, Slot]:
        return {"same_game_at_another_level": _another_level}


def _another_level(wording: Wording) -> list[Filling]:
    """The game that was shown and a level, by its number or as a step from that game's."""
    game, words = wording.situation.game, wording.sentence.words
    if game is None or not game.terms.level:
        return []
    said = [word for word in words if word.has(LEVEL_STEP) or word.value(Role.OPTION) == "level"]
    steps = [game.terms.level + int(word.value(LEVEL_STEP)) for word in said if word.has(LEVEL_STEP)]
    numbers = [word for word in words[words.index(wording.word) :][:2] if word.text.isdecimal()]
    levels = [int(word.text) for word in numbers] or [
        min(max(each, min(LEVELS)), max(LEVELS)) for each in steps
    ]
    size = f"size {game.terms.size}" if game.terms.size else ""
    return [Filling(f"{game.variant} {size} level {level}", [*said, *numbers]) for level in levels[:1]]
