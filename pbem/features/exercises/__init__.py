"""Puzzles and lessons, by mail and on the site."""

from pathlib import Path

from notation.messages import msg
from pbem.features import Feature
from pbem.features.exercises import cli, commands, store, views
from pbem.mail.commands.verb import FIRST_GAME, Purpose, Tip
from pbem.play.actions.signals import AccountClosing
from pbem.play.notices.notices import Notice
from pbem.play.report import Link, Report


def _lessons_for_invitee(notice: Notice) -> Report | None:
    """Returns a pointer to the game's lessons, to be added to a mail that invites someone to play it."""
    if notice.invitation is None:
        return None
    terms = notice.invitation.terms
    how = msg('If the game is new to you, reply "learn {name}" for a few short lessons.', name=terms.variant)
    link = Link(msg("Learn it on the web"), f"/learn/{terms.variant}")
    return Report([], small_print=[] if terms.rematch_of else [how], links=[link])


FEATURE = Feature(
    needs=["bot"],
    reactions={AccountClosing: store.forget_player},
    verbs=[commands.LEARN, commands.PUZZLE],
    words=Path(__file__).with_name("words"),
    wish_finder=lambda db, player: commands.Finder(db),
    topics={store.TOPIC: commands.Replies()},
    tips=[
        Tip(
            Purpose.LEARN,
            msg('Send "learn {game}" for a few short lessons.', game=FIRST_GAME),
            (msg("To learn in a few lessons"), f"learn {FIRST_GAME}"),
        )
    ],
    addition=_lessons_for_invitee,
    pages=views.PAGES,
    commands={"": [cli.puzzles]},
)
