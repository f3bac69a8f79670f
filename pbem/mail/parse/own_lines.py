"""Chooses, among the texts of a mail, the ones that hold what the writer typed."""

import re
from collections.abc import Iterator

from pbem.mail.parse import boilerplate, part_text, quotes
from pbem.mail.parse.body import Body, Section
from pbem.mail.parse.headings import Correspondents
from pbem.mail.parse.phrases import any_of

_WORD = re.compile(r"[^\W_]+")
# Samsung's app leaves the line breaks out of the plain part, as shows in "-- Original message --From:".
_RUN_TOGETHER = re.compile(r"----[^\W\d]{1,8} ?[:：]")
_REACTION = re.compile(
    rf"\s*(?:\[{any_of('outlook_reactions')}\]\s[^\n]{{1,150}}[:：]\s*\n\s*_{{8}}"
    rf"|(?:[^\w\s]{{1,10}}\s+)?[^\n]{{1,100}}{any_of('reacted')}(?:\s?[:：]|(?<=gmail))"
    r"\s*(?:\Z|_{8}|>|\[pbem:|From:|On )"
    rf"|{any_of('tapbacks')} [“\"][^“”\"]{{0,300}}(?:\[pbem:begin|…[”\"]\s*\Z))",
    re.IGNORECASE,
)


def readings(body: Body, *, is_marked: bool, known: Correspondents) -> Iterator[list[str]]:
    """Yields the writer's lines in the plain text, and then those in the HTML if they differ.

    No list is empty.
    """

    def typed(text: str) -> list[str]:
        text = part_text.without_armour(text)
        return quotes.typed_lines(text, is_marked=is_marked, known=known)

    for section in body.sections[:2]:
        plain = typed(section.plain)
        is_run_together = bool(section.html_parts and _RUN_TOGETHER.search(section.plain))
        if plain and not is_run_together:
            yield plain
        if len(plain) > quotes.CLOSELY_READ and not is_run_together:
            return  # a plain part this long is no mere pointer to the HTML
        html = typed(section.html)
        if is_run_together and plain:
            if _squeezed(html) == _squeezed(plain):
                yield html
                return
            yield plain
        if (html := _without_quoted(html, section, plain)) and html != plain:
            yield html
        if plain or html or not (body.sections[1:] and _is_body_below(*body.sections[:2])):
            return


def is_reaction(body: Body) -> bool:
    """Whether a mail is what an app sends for a press on an emoji. A typed emoji is an ordinary reply."""
    if any(part.type == "text/vnd.google.email-reaction+json" for part in body.parts):
        return True
    if any(_REACTION.match((each.plain.strip() or each.html)[:500]) for each in body.sections[:1]):
        return True
    if not any(part.disposition == "reaction" for part in body.parts):
        return False
    # RFC 9078 lets a reaction come with a reply.
    return not _words("\n".join(next(readings(body, is_marked=True, known=Correspondents()), [])))


def _is_body_below(first: Section, second: Section) -> bool:
    """Whether the second section is the mail's body, below a first that has none of the writer's words.

    Otherwise it is an attached file.
    """
    above, below = (each.plain.strip() or each.html.strip() for each in (first, second))
    if quotes.has_our_mail(above):
        return False
    return quotes.has_our_mail(below) or boilerplate.is_warning(above[:400].replace("\n", " "))


def _without_quoted(html: list[str], section: Section, plain: list[str]) -> list[str]:
    """Returns the HTML's lines without those whose words the plain text shows to be quoted.

    HTML has many ways to show a quote, and we know only some.
    """
    if not html or html == plain:
        return html
    shown = quotes.without_our_mail(section.plain) if quotes.has_our_mail(section.html) else section.plain
    own = _words("\n".join(plain))
    if not (quoted := _words(shown) - own):
        return html
    known = own | quoted
    kept = [line for line in html if not (words := _words(line)) <= known or words <= own]
    return re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip().splitlines()


def _words(text: str) -> set[str]:
    return set(_WORD.findall(" ".join(set(text.split()))))


def _squeezed(lines: list[str]) -> str:
    """Joins lines into one string with no white space."""
    return "".join("".join(lines).split())
