"""Fixtures for the tests of the server: databases, clubs, a relay, processes and certificates."""

import shutil
import ssl
from contextlib import ExitStack, closing
from types import SimpleNamespace
from uuid import uuid4

import psycopg
import pytest
import trustme
from imapclient import IMAPClient

from pbem.db import Database
from pbem.db.schema import migrate
from tests.support import daemons
from tests.support.club import Club
from tests.support.process import Process, Relay
from tests.support.snapshots import Snapshots


def pytest_generate_tests(metafunc):
    if "backend" in metafunc.fixturenames and not metafunc.definition.get_closest_marker("sqlite_only"):
        metafunc.parametrize("backend", ["sqlite", "postgresql"])


@pytest.fixture
def backend():
    return "sqlite"


@pytest.fixture(scope="session")
def postgres_server():
    with daemons.postgresql() as url, psycopg.connect(f"{url}postgres", autocommit=True) as admin:
        admin.execute("CREATE DATABASE migrated")
        migrated(f"{url}migrated")
        yield url, admin


def migrated(location):
    with closing(Database(location)) as database:
        migrate(database)
    return location


@pytest.fixture(scope="session")
def migrated_file(tmp_path_factory):
    """Copying a database is much quicker than migrating one."""
    return migrated(tmp_path_factory.mktemp("migrated") / "pbem.sqlite3")


@pytest.fixture
def new_postgres_url(request):
    """Makes empty databases, and drops them afterwards."""
    with ExitStack() as made:

        def new_postgres_url(like="template1"):
            (url, admin), name = request.getfixturevalue("postgres_server"), f"club_{uuid4().hex}"
            admin.execute(f"CREATE DATABASE {name} TEMPLATE {like}")
            made.callback(admin.execute, f"DROP DATABASE {name} WITH (FORCE)")
            return url + name

        yield new_postgres_url


@pytest.fixture(scope="session")
def snapshots():
    return Snapshots()


@pytest.fixture
def new_club(request, tmp_path_factory, backend, migrated_file, snapshots):
    # A test that patches the server or reads its log plays its own openings. So does a second club,
    # whose keys must differ from the first's.
    unused = [] if {"monkeypatch", "caplog"} & set(request.fixturenames) else [snapshots]
    new_postgres_url = request.getfixturevalue("new_postgres_url") if backend == "postgresql" else None
    with ExitStack() as opened:

        def new_club(**settings):
            if backend == "postgresql" and "DATABASE_URL" not in settings:
                settings["DATABASE_URL"] = new_postgres_url(like="migrated")
            folder = tmp_path_factory.mktemp("data")
            if not settings.get("DATABASE_URL"):
                shutil.copy(migrated_file, folder)
            club = Club(folder, unused.pop() if unused else None, **settings)
            opened.callback(club.close)
            return club

        yield new_club


@pytest.fixture
def club(new_club):
    return new_club()


@pytest.fixture
def relay():
    with closing(Relay()) as relay:
        yield relay


@pytest.fixture
def launch(tmp_path):
    """Starts processes in an empty folder, and stops them afterwards."""
    with ExitStack() as running:

        def launch(*command, **settings):
            process = Process(command, tmp_path, **settings)
            running.callback(process.stop)
            return process

        yield launch


@pytest.fixture
def certificate(tmp_path, monkeypatch):
    """A PEM file with a key and a certificate for 127.0.0.1, which clients trust for this test."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "server.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    return tmp_path / "server.pem"


@pytest.fixture
def dkim_key(tmp_path):
    trustme.CA(key_type=trustme.KeyType.RSA).private_key_pem.write_to_path(tmp_path / "dkim.pem")
    return tmp_path / "dkim.pem"


@pytest.fixture
def server_tls(certificate):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate)
    return context


@pytest.fixture
def postfix():
    return daemons.postfix


@pytest.fixture
def dovecot():
    return daemons.dovecot


@pytest.fixture
def mailbox(certificate, dovecot):
    with dovecot(certificate) as (port, tls_port), IMAPClient("127.0.0.1", port, ssl=False) as client:
        client.login("play", "p@ss")
        client.select_folder("INBOX")

        def send(message, folder="INBOX", **options):
            client.append(folder, message.as_bytes(), **options)

        def unread():
            client.noop()
            return len(client.search(["UNSEEN"]))

        urls = {
            "url": f"imap://play:p%40ss@127.0.0.1:{port}",
            "tls_url": f"imaps://play:p%40ss@127.0.0.1:{tls_port}",
        }
        yield SimpleNamespace(send=send, unread=unread, client=client, **urls)
