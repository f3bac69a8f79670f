"""gunicorn's settings for the Procfile. What would stop the site is said here, in one line."""

import click

from pbem.cli.opening import bound, opened

threads = 4

try:
    with opened() as (settings, _), bound(settings.host, settings.port, "PORT"):
        bind = (
            f"[{settings.host}]:{settings.port}"
            if ":" in settings.host
            else f"{settings.host}:{settings.port}"
        )
except click.ClickException as error:
    error.show()
    raise SystemExit(error.exit_code) from None
