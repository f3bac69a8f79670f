"""`pbem mail` and `pbem jobs`, which show what waits or has failed, and have it tried again."""

import json
import re
from collections.abc import Sequence
from typing import Any

import click
from rich.console import Console
from rich.table import Table
from rich.text import Text

from notation.messages import shortened
from pbem.cli.opening import opened, working
from pbem.db import Connection
from pbem.mail.feature import repertoire_of
from pbem.mail.parse import body
from pbem.mail.parse.headers import Headers, decode
from pbem.mail.send.layout import arrange
from pbem.mail.send.render import Renderer
from pbem.play.jobs import change, with_errors
from pbem.play.notices import notices
from pbem.play.queues import backlog, outbox
from pbem.play.queues.backlog import QueueItem
from pbem.play.queues.keys import masked
from pbem.settings import Settings

_LONGEST_SHOWN = 20_000


@click.group()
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
def list_mail(states: Sequence[str], limit: int) -> None:
    """List the mail that is waiting, failed or set aside, and turn mail that has bounced."""
    with opened(must_exist=True) as (_, database), database.read() as db:
        found = backlog.items(
            db, [state.replace("-", " ") for state in states] or backlog.NEEDING_ATTENTION, limit
        )
        if not states:
            found = sorted([*found, *backlog.bounced(db)], key=lambda item: item.since)[-limit:]
    if not found:
        click.echo("There is no such mail." if states else "No mail is waiting, failed or set aside.")
        return
    table = Table("Mail", "State", "Since (UTC)", "From or to", "Note", box=None, pad_edge=False)
    for item in found:
        note = (item.note or "").partition("\n")[0]
        cells = (item.name, item.state, f"{item.since:%Y-%m-%d %H:%M}", item.address or "<>", note)
        table.add_row(*(Text(shortened(cell)) for cell in cells))
    console = Console()
    Console(width=console.width if console.is_terminal else 250).print(table)


@mail.command()
@click.argument("name")
@click.option("--raw", is_flag=True, help="Write the whole message as it is, keys included.")
def show(name: str, raw: bool) -> None:
    """Show one mail, and why it is in its state."""
    with opened(must_exist=True) as (settings, database), database.read() as db:
        item = _find(db, name)
        if item.direction == backlog.IN:
            message = backlog.raw_mail(db, item) if raw else _readable(backlog.raw_mail(db, item))
        elif raw:
            message = b"".join(Renderer(settings).render(outbox.get(db, item.number)))
        else:
            message = _summary(outbox.get(db, item.number).notice, settings).encode()
    if raw:
        click.echo(message, nl=False)
        return
    summary = f"{item.name}: {item.state} since {item.since:%Y-%m-%d %H:%M:%S} UTC, {item.address or '<>'}"
    text = f"{summary}\n{item.note or ''}\n\n{decode(message[:_LONGEST_SHOWN])}"
    # Anyone may have written this, so it must not steer the terminal.
    click.echo(re.sub(r"[\0-\x08\x0b-\x1f\x7f-\x9f]", "", masked(text)))


def _summary(stored: dict[str, Any], settings: Settings) -> str:
    """Returns the kind, subject and opening of an outgoing mail, or its stored JSON if wording it fails."""
    try:
        layout = arrange(notices.load(stored), repertoire_of(settings.features))
    except Exception:  # this may be the very crash that made the mail fail
        return json.dumps(stored, ensure_ascii=False)
    return "\n".join([f"{stored['kind']}: {layout.subject}", *layout.opening])


def _readable(raw: bytes) -> bytes:
    """Returns an incoming mail's headers and its decoded text, in which keys can be found and masked."""
    try:
        text = body.text_of(raw)
    except Exception:  # this may be the very crash that set the mail aside
        text = "(The text cannot be read. Use --raw.)"
    return raw[: Headers(raw).body_start] + text.encode(errors="replace")


@mail.command("retry")
@click.argument("names", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="All mail that is waiting, failed or set aside.")
def retry_mail(names: Sequence[str], everything: bool) -> None:
    """Have the worker try mail again now."""
    if bool(names) == everything:
        raise click.UsageError("Name the mail to retry, or give --all.")
    with working() as work:
        found = (
            backlog.items(work.db, backlog.NEEDING_ATTENTION, 2**31 - 1)
            if everything
            else [_find(work.db, name) for name in names]
        )
        for item in found:
            if item.state not in backlog.NEEDING_ATTENTION:
                raise click.ClickException(
                    f"{item.name} is {item.state}, and is not done twice. Nothing was changed."
                )
            backlog.retry(work.db, item, work.now)
    click.echo(f"Due now: {', '.join(item.name for item in found) or 'nothing'}.")


@mail.command()
@click.argument("names", nargs=-1, required=True)
def drop(names: Sequence[str]) -> None:
    """Give up on mail that is set aside or has failed. A clock that it stopped runs again."""
    with working() as work:
        for item in [_find(work.db, name) for name in names]:
            if not backlog.drop(work.db, item, work.now):
                raise click.ClickException(f"{item.name} is {item.state}, so it stays. Nothing was changed.")
    click.echo(f"Dropped: {', '.join(names)}.")


def _find(db: Connection, name: str) -> QueueItem:
    """Returns the mail with a name such as `in-12`, or ends the command if there is none."""
    match = re.fullmatch(r"(in|out)-([0-9]{1,9})", name)
    item = backlog.find(db, match[1], int(match[2])) if match else None
    if item is None:
        raise click.ClickException(
            f"There is no mail {name!r}. Names are like in-12 or out-7; see `pbem mail list`."
        )
    return item


@click.group()
def jobs() -> None:
    """List and retry the jobs that have crashed.

    \b
    Examples:
      pbem jobs list
      pbem jobs retry clock-12
    """


@jobs.command("list")
def list_jobs() -> None:
    """Show each job that has failed or is being retried, with its error."""
    with opened(must_exist=True) as (_, database), database.read() as db:
        crashed = with_errors(db)
    for job in crashed:
        state = f"tried again at {job.due_at:%Y-%m-%d %H:%M:%S} UTC" if job.due_at else "failed"
        click.echo(f"{job.name}: {state}, after attempt {job.attempts}\n{job.error}\n")
    if not crashed:
        click.echo("No job has crashed.")


@jobs.command()
@click.argument("names", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every job that has crashed.")
def retry(names: tuple[str, ...], everything: bool) -> None:
    """Have the worker try jobs again now."""
    if bool(names) == everything:
        raise click.UsageError("Name the jobs to retry, or give --all.")
    with working() as work:
        crashed = {job.name: job for job in with_errors(work.db)}
        for name in names or crashed:
            if name not in crashed:
                raise click.ClickException(
                    f"No job {name!r} has crashed; see `pbem jobs list`. Nothing was changed."
                )
            change(work.db, crashed[name], work.now, 0, None)
    click.echo(f"Due now: {', '.join(names or crashed) or 'nothing'}.")
