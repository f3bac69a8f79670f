"""Words for people, as gettext messages that are translated only when their reader is known.

`msg` and `plural` mark a message for the catalogues. Give each a whole sentence or label with named
placeholders, because languages order their words differently. Putting a message in an f-string, or adding to
it, leaves plain English that can no longer be translated.
"""

from collections.abc import Iterable, Mapping
from functools import reduce
from gettext import NullTranslations
from typing import Any, Self, TypeAlias

Value: TypeAlias = str | int | tuple[str, ...]  # a tuple is written with commas between its items

_ENGLISH = NullTranslations()


class Message(str):
    """An English string that keeps its gettext template and values, so that it can be translated later."""

    template: str
    plural: str | None  # the template for a `count` other than one
    values: Mapping[str, Value]

    def __new__(
        cls, template: str, plural: str | None = None, values: Mapping[str, Value] | None = None
    ) -> Self:
        values = values or {}
        self = super().__new__(cls, _filled(_ENGLISH, template, plural, values))
        self.template, self.plural, self.values = template, plural, values
        return self

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.template, self.plural, self.values

    def say(self, catalogue: NullTranslations) -> str:
        """Returns the message translated into a catalogue's language, with any messages among its values."""
        return _filled(catalogue, self.template, self.plural, self.values)

    def to_dict(self) -> dict[str, Any]:
        """Returns the template and its values as JSON values, so that it can be stored untranslated."""
        values = {name: _stored(value) for name, value in self.values.items()}
        return {"template": self.template, "plural": self.plural, "values": values}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        values = {name: _loaded(value) for name, value in stored["values"].items()}
        return cls(stored["template"], stored["plural"], values)


def msg(template: str, /, **values: Value) -> Message:
    """Returns a translatable message, with `values` in the template's `{placeholders}`."""
    return Message(template, None, values)


def plural(one: str, many: str, count: int, /, **values: Value) -> Message:
    """Returns a translatable message in the singular or plural form for `count`, which fills `{count}`."""
    return Message(one, many, {"count": count, **values})


def verbatim(text: Value) -> Message:
    """Wraps text that is the same in every language, such as a name or a turn, as a `Message`."""
    return Message("{text}", None, {"text": text})


def with_commas(items: Iterable[str]) -> Message:
    """Joins items into a translatable list: `a, b, c`."""
    return verbatim(tuple(items))


def all_of(items: Iterable[str]) -> Message:
    """Joins items into a translatable list with "and": `a, b and c`."""
    *others, last = tuple(items) or ("",)
    if len(others) == 1:
        return msg("{one} and {other}", one=others[0], other=last)
    return msg("{others} and {last}", others=tuple(others), last=last) if others else verbatim(last)


def one_of(items: Iterable[str]) -> Message:
    """Joins items into a translatable list with "or": `a, b or c`."""
    *others, last = tuple(items) or ("",)
    if len(others) == 1:
        return msg("{one} or {other}", one=others[0], other=last)
    return msg("{others} or {last}", others=tuple(others), last=last) if others else verbatim(last)


def sentences(first: Message, *others: Message | None) -> Message:
    """Joins whole sentences into one translatable paragraph, leaving out those that are None."""
    # Translators: two sentences in a row. Leave the space out if your language has none there.
    return reduce(lambda a, b: msg("{sentence} {next}", sentence=a, next=b), filter(None, others), first)


def shortened(text: str, width: int = 80) -> str:
    """Returns someone's text as one printable line of at most `width` characters, fit to be quoted."""
    line = " ".join(text[: width * 4].split())
    line = "".join(char if char.isprintable() else "?" for char in line)
    return line if len(line) <= width else line[: width - 3] + "..."


def _filled(catalogue: NullTranslations, one: str, many: str | None, values: Mapping[str, Any]) -> str:
    """Returns a template translated by the catalogue, with its values filled in."""
    template = catalogue.ngettext(one, many, values["count"]) if many else catalogue.gettext(one)
    return template.format_map({name: _said(catalogue, value) for name, value in values.items()})


def _said(catalogue: NullTranslations, value: Value) -> str | int:
    """Returns one placeholder's value in the catalogue's language. A tuple becomes a list with commas."""
    if isinstance(value, tuple):
        # Translators: what stands between the items of a list.
        return catalogue.gettext(", ").join([str(_said(catalogue, item)) for item in value])
    return value.say(catalogue) if isinstance(value, Message) and catalogue is not _ENGLISH else value


def _stored(value: Value) -> Any:
    if isinstance(value, tuple):
        return list(map(_stored, value))
    return value.to_dict() if isinstance(value, Message) else value


def _loaded(stored: Any) -> Any:
    if isinstance(stored, list):
        return tuple(map(_loaded, stored))
    return Message.from_dict(stored) if isinstance(stored, dict) else stored
