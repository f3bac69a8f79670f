"""Actions in tournaments and ladders."""

from pbem.play.actions.unit_of_work import UnitOfWork


def attend(work: UnitOfWork, number: int) -> None:
    """Do what is due in a tournament."""
