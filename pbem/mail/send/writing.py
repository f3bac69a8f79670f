"""Writes a layout as the text and the HTML part of one reader's mail."""

import re
from functools import cache, lru_cache
from urllib.parse import quote, urlencode, urlsplit

import jinja2
from css_inline import CSSInliner
from markupsafe import Markup, escape
from rich.cells import cell_len

from notation import Likeness
from notation.messages import Message, msg, sentences
from pbem import languages, resources, rulebook
from pbem.languages import Reader
from pbem.mail.commands.turns import likeness
from pbem.mail.parse import quotes
from pbem.mail.send.blocks import AnswerLink, Board, Button, Paragraph, PlayLink
from pbem.mail.send.layout import Layout
from pbem.play.queues import tokens
from pbem.play.queues.keys import Key
from pbem.play.report import ReadyReply, Table
from pbem.settings import Settings, is_loopback

_WIDEST_HEADING = 12  # in Latin letters
# Sorceries may lead a turn, and more tiles may follow it.
_TURN_OR_RESULT = re.compile(
    r"""(?<![A-Za-z0-9@./=-]) (?:
        (?P<turn> (?:[A-Z][a-z]{1,12},){0,2} [A-Za-z][\w@=+*/-]{0,40}[0-9][\w@=+*/-]{0,80})
        (?P<tiles> (?:,[a-z][0-9]{1,2})*)
        | (?:1-0|0-1|1/2-1/2) (?![\w-])
    )""",
    re.ASCII | re.VERBOSE,
)


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(resources.TEMPLATES / "mail"),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters["language_tag"] = languages.language_tag
    return templates


@cache
def _inliner() -> CSSInliner:
    """Returns the CSS inliner for mail. Outlook and some of Gmail's apps would drop a style sheet."""
    style = (resources.TEMPLATES / "mail" / "notice.css").read_text(encoding="utf-8")
    return CSSInliner(extra_css=style, link_tags="remove", minify_css=True)


@lru_cache(maxsize=4096)
def _is_turn(word: str) -> bool:
    """Whether a word looks like a turn or a part of one. A bare tile does not count."""
    return not re.fullmatch(r"[a-z][0-9]+", word) and likeness(word) in (Likeness.TURN, Likeness.PART)


def _in_bold(found: re.Match[str]) -> str:
    """Returns a matched turn or result as bold HTML, which may wrap only between a list's tiles."""
    if found["turn"] and not _is_turn(found["turn"]):
        return found[0]
    pieces = [found["turn"] or found[0], *(found["tiles"] or "").split(",")[1:]]
    return ",<wbr>".join(f"<b>{piece}</b>" for piece in pieces)


class Writer:
    """Fills in the text and the HTML template for one reader. The templates call its other methods."""

    def __init__(self, layout: Layout, settings: Settings, site_url: str, key: Key, reader: Reader) -> None:
        self._settings, self._site_url, self._key, self._reader = settings, site_url, key, reader
        self._layout = layout

    def write(self, picture_ids: list[str]) -> tuple[str, str]:
        """Returns the layout as plain text and as HTML. `picture_ids` has each board's content id."""
        layout = self._layout
        lead = [self.say(words) for words in (layout.headline, layout.subline) if words]
        begin, end = quotes.markers(self._key.secret, " ".join(lead))
        reference = msg(
            "Reference: {key} (it proves that a reply is yours, so keep it private)", key=self._key.secret
        )
        context = {
            "mail": layout,
            "w": self,
            "lead": lead,
            "begin": begin,
            "end": end,
            "reference": reference,
        }
        context |= {"you_wrote": msg("You wrote"), "language": self._reader.language}
        text = _templates().get_template("notice.txt").render(context)
        html = _templates().get_template("notice.html").render(context, picture_ids=iter(picture_ids))
        return text, _inliner().inline(html)

    def say(self, words: str) -> str:
        """Returns a message in the reader's language. A plain string is returned as it is."""
        return words.say(self._reader) if isinstance(words, Message) else words

    def paragraph(self, block: Paragraph) -> str:
        """Returns a paragraph's words in its own language if it has one, or else in the reader's."""
        return block.words.say(languages.catalogue(block.language) if block.language else self._reader)

    def with_bold_turns(self, words: str) -> Markup:
        """Returns a message as HTML in the reader's language, with each turn and result in bold."""
        return Markup(_TURN_OR_RESULT.sub(_in_bold, str(escape(self.say(words)))))

    def has_short_headings(self, table: Table) -> bool:
        """Whether a table's row headings are short enough for a column of their own on a phone."""
        return all(cell_len(self.say(heading)) <= _WIDEST_HEADING for heading, _ in table.rows)

    def description(self, board: Board) -> str:
        """Returns the alt text of a board's picture: the pieces on the board and in the trays."""
        held = [
            msg(
                "{player} has: {things}.",
                player=seat.side.label,
                things=" | ".join(map(self.say, seat.holdings)),
            )
            for seat in (board.far, board.near)
            if seat.trays
        ]
        return self.say(sentences(board.picture.description, *held))

    def as_html(self, markdown: str) -> Markup:
        return Markup(rulebook.MARKDOWN.render(markdown))

    def url(self, target: Button) -> str:
        """Returns where a link or a button leads: a page in the reader's language, or a `mailto:` reply."""
        if isinstance(target, ReadyReply):
            return self._reply(target.command, subject=target.command)
        if isinstance(target, AnswerLink):
            return self._answer_url(target)
        if isinstance(target, PlayLink):
            return self._on_site(self._play_path(target), target.view.game.id)
        return self._on_site(target.path, target.acts_in)

    def _reply(self, command: str, subject: str) -> str:
        """Returns a `mailto:` link. It is not to a plus address, as some apps read the plus as a space."""
        body = f"{command}\r\n\r\nReference: {self._key.secret}\r\n"
        fields = urlencode({"subject": subject, "body": body}, quote_via=quote)
        return f"mailto:{quote(self._settings.address, safe='@')}?{fields}"

    def _answer_url(self, link: AnswerLink) -> str:
        """Returns the page that confirms a choice, or a reply if no link may or the site is out of reach."""
        token = link.game_id and tokens.for_link(self._key, link.game_id)
        is_in_reach = self._settings.keeps_mail_here or not is_loopback(
            urlsplit(self._site_url).hostname or ""
        )
        if not (token and is_in_reach):
            return self._reply(link.command, subject=f"Re: {self.say(self._layout.subject)}")
        return self._on_site(f"/games/{link.game_id}/answer?choice={link.number}", link.game_id)

    def _on_site(self, path_and_fragment: str, acts_in: int | None) -> str:
        """Returns a page's URL. The secrets for a game go in its fragment, which no server sees."""
        path, _, fragment = path_and_fragment.partition("#")
        if acts_in:
            fragment = ".".join(filter(None, [self._key.secret, tokens.for_link(self._key, acts_in)]))
        if self._reader.language != languages.ENGLISH or self._settings.language != languages.ENGLISH:
            path += f"{'&' if '?' in path else '?'}lang={self._reader.language}"
        return f"{self._site_url}{path}#{fragment}".removesuffix("#")

    def _play_path(self, link: PlayLink) -> str:
        """Returns the path of the page for moving."""
        view, game = link.view, link.view.game
        seat = "" if view.waits_for_reader else f"&seat={game.position.side.other.name.lower()}"
        return f"/games/{game.id}/move?ply={game.ply}&revision={game.revision}{seat}"
