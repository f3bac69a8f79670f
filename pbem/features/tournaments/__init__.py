"""Round robins and ladders."""

from pbem.features import Feature
from pbem.features.tournaments import cli, commands, entering, results, understanding, views
from pbem.features.tournaments.refusals import NoUndoInTournament
from pbem.features.tournaments.tournaments import JOB, TOPIC, number_in
from pbem.play.actions.signals import AccountClosing, GameChanged, UndoAsked
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.play.notices.notices import Notice
from pbem.play.report import Report


def _forbid_undo(work: UnitOfWork, asked: UndoAsked) -> None:
    if number_in(asked.game.topic) and asked.game.rated:
        raise NoUndoInTournament


def _header(notice: Notice) -> Report | None:
    number = number_in(notice.topic) or number_in(notice.view.game.topic if notice.view else None)
    return Report([], headers={"X-PBEM-Tournament": str(number)}) if number else None


FEATURE = Feature(
    needs=["archive"],
    reactions={GameChanged: results.game_changed, UndoAsked: _forbid_undo, AccountClosing: entering.forget},
    timers={JOB: entering.attend},
    verbs=commands.VERBS,
    topics={TOPIC: commands.Replies()},
    wish_finder=understanding.Finder,
    addition=_header,
    pages=views.PAGES,
    commands={"": [cli.tournament]},
)
