"""The languages that the server speaks. English is the source, and each other is a file `locales/CODE.po`."""

from datetime import tzinfo
from functools import cache
from gettext import GNUTranslations, NullTranslations
from io import BytesIO
from pathlib import Path

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

ENGLISH = "en"
LOCALES = Path(__file__).with_name("locales")


def available() -> list[str]:
    """Returns the codes of the languages that the server speaks, English first."""
    return [ENGLISH, *sorted(path.stem for path in LOCALES.glob("*.po"))]


@cache
def catalogue(language: str) -> NullTranslations:
    """Returns a language's translations, for `Message.say`.

    They are compiled here, so there is no build step.
    """
    if language == ENGLISH:
        return NullTranslations()
    compiled = BytesIO()
    with (LOCALES / f"{language}.po").open("rb") as source:
        write_mo(compiled, read_po(source))
    compiled.seek(0)
    return GNUTranslations(compiled)


class Reader(NullTranslations):
    """A language's translations together with a reader's time zone, so that dates are worded for both."""

    def __init__(self, language: str, zone: tzinfo) -> None:
        super().__init__()
        self.add_fallback(catalogue(language))
        self.language, self.zone = language, zone

    def info(self) -> dict[str, str]:
        return {"language": self.language}
