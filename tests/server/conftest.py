import ssl
from contextlib import ExitStack, closing

import pytest
import trustme

from tests.server.club import Club
from tests.server.process import Process, Relay


@pytest.fixture
def new_club(tmp_path_factory):
    with ExitStack() as opened:

        def new_club(**settings):
            club = Club(tmp_path_factory.mktemp("data"), **settings)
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
def server_tls(certificate):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate)
    return context
