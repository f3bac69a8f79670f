"""The `pbem` command. The server is imported only by the commands that run it, so the rest start quickly."""

import click

from pbem.cli import archive, backups, club, exercises, jobs, login, moderation, records, reviews, tournaments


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
    The manual has those for STARTTLS, LMTP, IMAP, OAuth, DKIM and metrics.
    """


for command in (records.check, records.format_, records.show, archive.import_, archive.export):
    main.add_command(command)
for command in (backups.backup, backups.restore, jobs.jobs, login.login, *moderation.COMMANDS):
    main.add_command(command)
for command in (*club.COMMANDS, *exercises.COMMANDS, *reviews.COMMANDS, *tournaments.COMMANDS):
    main.add_command(command)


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
    """Run only what takes mail in: SMTP, LMTP and IMAP."""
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
    from pbem.cli.opening import opened

    with opened():
        click.echo("The database is up to date.")


@main.command()
@click.option(
    "--wait", default=90, type=click.IntRange(0), show_default=True, help="Seconds to wait for the test mail."
)
@click.option("--to", metavar="ADDRESS", help="Also send a test mail there, as to a player.")
def doctor(wait: int, to: str | None) -> None:
    """Check the set-up, and print the DNS records to publish.

    Run it with the server's settings while the server runs: it sends a mail to the
    server's own address, to see that a key survives the trip. Exits with 1 on a fault.

    Only --to shows that mail gets out to other people. Give an address of yours at another provider.
    """
    from pbem.addresses import valid_address
    from pbem.cli.doctor import examine

    address = valid_address(to) if to is not None else None
    if to is not None and address is None:
        raise click.BadParameter("it must be like you@example.com", param_hint="--to")
    raise SystemExit(0 if examine(wait, address) else 1)


@main.group()
def mail() -> None:
    """List, inspect, retry and drop mail.

    \b
    Examples:
      pbem mail list
      pbem mail show in-12
      pbem mail retry in-12 out-7
    """


@mail.command("list")
@click.option(
    "--state",
    "states",
    multiple=True,
    type=click.Choice(["waiting", "failed", "set-aside", "handled", "sent"]),
    help="Only mail in this state. May be repeated.",
)
@click.option(
    "--limit", default=100, type=click.IntRange(1, 10**6), show_default=True, help="The newest so many."
)
def list_mail(states: tuple[str, ...], limit: int) -> None:
    """List the mail that is waiting, failed or set aside."""
    from pbem.cli import queues

    queues.list_mail(states, limit)


@mail.command("show")
@click.argument("name")
@click.option("--raw", is_flag=True, help="Write the whole message as it is, keys included.")
def show_mail(name: str, raw: bool) -> None:
    """Show one mail, and why it is in its state."""
    from pbem.cli import queues

    queues.show(name, raw)


@mail.command("retry")
@click.argument("names", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="All mail that is waiting, failed or set aside.")
def retry_mail(names: tuple[str, ...], everything: bool) -> None:
    """Have the worker try mail again now."""
    from pbem.cli import queues

    queues.retry(names, everything)


@mail.command("drop")
@click.argument("names", nargs=-1, required=True)
def drop_mail(names: tuple[str, ...]) -> None:
    """Give up on mail that is set aside or has failed. Its game's clock can run out again."""
    from pbem.cli import queues

    queues.drop(names)
