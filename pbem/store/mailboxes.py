"""Whether an address takes mail, with or without an account."""

from dataclasses import asdict, dataclass

import sqlalchemy as sa

from pbem.store.tables import mailboxes

BOUNCES_TO_PAUSE = 3


@dataclass(frozen=True)
class Mailbox:
    folded: str
    is_stopped: bool = False
    bounces: int = 0  # since its owner last wrote
    last_verbs: str = ""  # of its last mail
    repeats: int = 0  # mails in a row with just those verbs, none of which changed a game

    @property
    def is_paused(self) -> bool:
        return self.bounces >= BOUNCES_TO_PAUSE

    @property
    def takes_mail(self) -> bool:
        return not (self.is_stopped or self.is_paused)


def get(db: sa.Connection, address: str) -> Mailbox:
    row = db.execute(mailboxes.select().where(mailboxes.c.folded == address.lower())).first()
    return Mailbox(**row._asdict()) if row else Mailbox(address.lower())


def save(db: sa.Connection, mailbox: Mailbox) -> None:
    db.execute(mailboxes.delete().where(mailboxes.c.folded == mailbox.folded))
    if mailbox != Mailbox(mailbox.folded):
        db.execute(mailboxes.insert(), asdict(mailbox))
