"""What one stage found in a mail."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from pbem.mail.commands import Command
from pbem.mail.commands.verb import Trait, Verb
from pbem.mail.understanding.sentences import Sentence, Word
from pbem.play.events import Refusal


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

    def is_of(self, *verbs: Verb) -> bool:
        """Whether any of its options has one of the verbs."""
        return any(option.verb in verbs for option in self.options)

    def has(self, traits: Trait) -> bool:
        """Whether any of its options has a verb with one of the traits."""
        return any(option.verb.has(traits) for option in self.options)

    def taking_in(self, words: Collection[Word]) -> "Finding":
        return replace(self, words=[*self.words, *words])

    def joined(self, other: "Finding") -> "Finding":
        """With another that only says the same again."""
        return replace(self.taking_in(other.words), sentences=[*self.sentences, *other.sentences])
