"""The few values that the server's processes tell each other."""

import sqlalchemy as sa

from pbem.store.tables import server


def site_url(db: sa.Connection) -> str | None:
    url: str | None = db.scalar(sa.select(server.c.value).where(server.c.name == "site_url"))
    return url


def set_site_url(db: sa.Connection, url: str) -> None:
    if not db.execute(server.update().where(server.c.name == "site_url").values(value=url)).rowcount:
        db.execute(server.insert().values(name="site_url", value=url))
