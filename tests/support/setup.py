"""The server's set-up with every feature, for tests that call actions or read commands without a club."""

from pbem.mail.feature import repertoire_of
from pbem.play.actions.unit_of_work import UnitOfWork
from pbem.settings import Settings

SETUP = Settings.model_construct()
REPERTOIRE = repertoire_of(SETUP.features)
VERBS = REPERTOIRE.verbs


def account(db, address, name, now):
    return UnitOfWork(db, SETUP, now).account_for(address, name)


def think(task):
    """Does an engine's task in this process."""
    return task.run()
