"""What one stage found in a mail."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from pbem.mail.commands import VERBS, Command
from pbem.mail.understanding.sentences import Sentence, Word
from pbem.play.refusals import Refusal


@dataclass(frozen=True)
class Finding:
    options: Sequence[Command]  # one of these is meant, the likeliest first
    sentences: Collection[Sentence]
    words: Collection[Word]  # those that it accounts for
    is_sure: bool = False  # it may be acted on, if nothing else in the mail bears on it
    fault: Refusal | None = None

    @property
    def is_exact(self) -> bool:
        return any(sentence.command for sentence in self.sentences)

    def is_of(self, *names: str) -> bool:
        return any(option.verb.name in names for option in self.options)

    def taking_in(self, words: Collection[Word]) -> "Finding":
        return replace(self, words=[*self.words, *words])

    def joined(self, other: "Finding") -> "Finding":
        """With another that only says the same again."""
        return replace(self.taking_in(other.words), sentences=[*self.sentences, *other.sentences])


def command(text: str, game: int | None = None) -> Command:
    """A command from its exact form, such as `vacation off`."""
    name, _, arguments = text.partition(" ")
    return Command(VERBS[name], arguments, game if VERBS[name].is_about_a_game else None)
