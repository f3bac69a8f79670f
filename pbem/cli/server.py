"""Wires the server's parts together and runs them until a signal comes."""

import asyncio
import logging
import os
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import click
import waitress

from pbem.cli.loop import Loop
from pbem.clock import system_clock
from pbem.mail.courier import Courier
from pbem.mail.listener import Listener
from pbem.mail.transports import MaildirTransport, RelayTransport, Transport
from pbem.mail.worker import Worker
from pbem.play import samples
from pbem.settings import Settings, SettingsError, load_settings
from pbem.store import Database, StoreError
from pbem.store.schema import migrate
from pbem.web import create_app, practice

_DEMO_DATA = Path("demo-data")


@contextmanager
def opened(demo: bool = False) -> Iterator[tuple[Settings, Database]]:
    """The settings and an up-to-date database. What is wrong with either ends the command in one line."""
    try:
        settings = load_settings()
        if demo and "data" not in settings.model_fields_set:
            settings = settings.model_copy(update={"data": _DEMO_DATA})
        with closing(Database(settings.database)) as database:
            migrate(database)
            yield settings, database
    except (SettingsError, StoreError) as error:
        raise click.ClickException(str(error)) from None


def run(*, listen: bool = False, work: bool = False, web: bool = False, demo: bool = False) -> None:
    _start_logging()
    with opened(demo) as (settings, database), ExitStack() as running:
        smtp_socket = _bound(settings.host, settings.smtp_port, "PBEM_SMTP_PORT") if listen else None
        if smtp_socket:
            settings = settings.model_copy(update={"smtp_port": smtp_socket.getsockname()[1]})
        if web:
            settings = _start_site(settings, database, demo)
        wake = _start_worker(settings, database, running) if work else lambda: None
        listener = Listener(database, settings.address, system_clock, wake)
        asyncio.run(_until_signal(listener, smtp_socket, _banner(settings, listen, work, web, demo)))


def _start_logging() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("pbem").setLevel(logging.INFO)
    logging.getLogger("mail.log").disabled = True  # aiosmtpd logs commands, with their keys and addresses
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)


def _bound(host: str, port: int, setting: str) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "Unknown host"
        raise click.ClickException(
            f"Cannot listen on {host}:{port}. {reason}. Check {setting} and PBEM_HOST."
        ) from None


def _start_site(settings: Settings, database: Database, demo: bool) -> Settings:
    listening = _bound(settings.host, settings.port, "PORT")
    settings = settings.model_copy(update={"port": listening.getsockname()[1]})
    if demo:
        with database.write() as db:
            samples.add_to_empty_archive(db, system_clock())
    app = create_app(settings, database, demo=demo)
    # The practice mailbox must see a proxy's headers in order to refuse it.
    server = waitress.create_server(
        app, sockets=[listening], ident="pbem", clear_untrusted_proxy_headers=not demo
    )
    threading.Thread(target=server.run, name="site", daemon=True).start()
    return settings


def _start_worker(settings: Settings, database: Database, running: ExitStack) -> Callable[[], None]:
    transport: Transport = MaildirTransport(settings.maildir)
    if settings.relay:
        transport = RelayTransport(settings.relay, settings.address.rpartition("@")[2])
    courier = Loop("courier", Courier(database, settings, transport, system_clock).send_next)
    worker = Loop("worker", Worker(database, settings.address, system_clock).handle_next, courier.wake)
    for loop in (courier, worker):
        loop.start()
        running.callback(loop.stop)
    return worker.wake


def _banner(settings: Settings, listen: bool, work: bool, web: bool, demo: bool) -> str:
    local_url = settings.model_copy(update={"url": None}).site_url
    lines = ["pbem is running. Press Ctrl+C to stop."]
    if web:
        lines.append(f"  Site:             {local_url}/")
    if demo:
        absent = "off, as it needs a loopback PBEM_HOST and no PBEM_RELAY"
        lines.append(
            f"  Practice mailbox: {f'{local_url}/practice/' if practice.is_safe(settings) else absent}"
        )
    if listen:
        lines.append(f"  Mail in:          SMTP on {settings.host}:{settings.smtp_port}")
    if work:
        lines.append(f"  Mail out:         {'the relay' if settings.relay else settings.maildir}")
    return "\n".join(lines)


async def _until_signal(listener: Listener, smtp_socket: socket.socket | None, banner: str) -> None:
    stopped, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        # Not loop.add_signal_handler, which Windows lacks.
        signal.signal(number, lambda *_: loop.is_closed() or loop.call_soon_threadsafe(stopped.set))
    server = await listener.serve(smtp_socket) if smtp_socket else None
    click.echo(banner)
    await stopped.wait()
    if server:
        server.close()
