"""The `pbem` command. The server is imported only by the commands that run it, so the rest start quickly."""

import click


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pbem")
def main() -> None:
    """A play-by-email server for EVOQ! and Vocare.

    \b
    Settings come from the environment:
      PBEM_DATA       the folder for the database and the Maildir (./data)
      DATABASE_URL    another database than the SQLite file there
      PBEM_HOST       where the site and the listener bind (127.0.0.1)
      PORT            the site's port (8000)
      PBEM_SMTP_PORT  the listener's port (8025)
      PBEM_ADDRESS    the address that players write to (play@localhost)
      PBEM_URL        the site's public URL
      PBEM_RELAY      smtp://host:port for outgoing mail (a Maildir if unset)
    """


@main.command()
@click.option(
    "--demo", is_flag=True, help="Add sample games and the practice mailbox. Data goes to ./demo-data."
)
def serve(demo: bool) -> None:
    """Run the listener, the worker and the site."""
    from pbem.cli.server import run

    run(listen=True, work=True, web=True, demo=demo)


@main.command()
def listen() -> None:
    """Run only the SMTP listener, which stores mail."""
    from pbem.cli.server import run

    run(listen=True)


@main.command()
def work() -> None:
    """Run only the worker, which handles and sends mail."""
    from pbem.cli.server import run

    run(work=True)


@main.command()
def migrate() -> None:
    """Make the database, or bring it up to date."""
    from pbem.cli.server import opened

    with opened():
        click.echo("The database is up to date.")
