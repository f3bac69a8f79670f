"""Access tokens for Microsoft's mailboxes, which take no password over IMAP or SMTP.

msal's token cache is kept in the database, so one `pbem login` serves every process on every machine.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import msal

from pbem.db import Database, server
from pbem.settings import Settings

_TOKEN_CACHE = "oauth_token_cache"
_SCOPES = ["https://outlook.office.com/IMAP.AccessAsUser.All", "https://outlook.office.com/SMTP.Send"]
_TIMEOUT_SECONDS = 30


class OAuthError(OSError):
    """No access token can be had. It is an `OSError`, so IMAP and SMTP treat it as a failure to connect."""


class OAuth:
    """Signs in to Microsoft, and renews the access token from the stored login."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._settings = settings

    def log_in(self, show: Callable[[str], object]) -> str:
        """Has a person sign in with a browser anywhere (RFC 8628), and returns the account's name.

        `show` is called with the instructions. The login replaces any earlier one.
        """
        with self._application(stored_cache=None) as application:
            flow = _checked(application.initiate_device_flow(_SCOPES), "user_code")
            show(f"Open {flow['verification_uri']} and enter the code {flow['user_code']}.")
            _checked(application.acquire_token_by_device_flow(flow), "access_token")
            if not (accounts := application.get_accounts()):
                raise OAuthError("The sign-in service named no account.")
            return str(accounts[0]["username"])

    def access_token(self) -> str:
        """Returns the cached access token, or a fresh one if that is about to expire."""
        with self._database.read() as db:
            stored_cache = server.get(db, _TOKEN_CACHE)
        if stored_cache is None:
            raise OAuthError("Nobody has signed in. Run `pbem login`.")
        with self._application(stored_cache) as application:
            account = next(iter(application.get_accounts()), None)
            answer = application.acquire_token_silent_with_error(_SCOPES, account)
            if answer is None:
                raise OAuthError("The login was for other PBEM_OAUTH settings. Run `pbem login`.")
            return str(_checked(answer, "access_token", " If this lasts, run `pbem login`.")["access_token"])

    @contextmanager
    def _application(self, stored_cache: str | None) -> Iterator[Any]:
        """Opens an msal client on a token cache, and stores the cache afterwards if it has changed."""
        cache = msal.SerializableTokenCache()
        cache.deserialize(stored_cache)
        try:
            yield msal.PublicClientApplication(
                self._settings.oauth_client_id,
                authority=self._settings.oauth_authority,
                instance_discovery=False,  # ask no host but the one that the operator named
                token_cache=cache,
                timeout=_TIMEOUT_SECONDS,
            )
        except OAuthError:
            raise
        except (OSError, ValueError, KeyError, RuntimeError) as error:
            raise OAuthError(
                f"The sign-in service at PBEM_OAUTH_AUTHORITY cannot be used ({type(error).__name__})."
            ) from None
        if cache.has_state_changed:
            with self._database.write() as db:
                server.put(db, _TOKEN_CACHE, cache.serialize())


def token_source(database: Database, settings: Settings) -> Callable[[], str] | None:
    """Returns a function that gives an access token, or None if OAuth is not set up."""
    return OAuth(database, settings).access_token if settings.oauth_client_id else None


def _checked(answer: dict[str, Any], wanted: str, advice: str = "") -> dict[str, Any]:
    """Returns the sign-in service's answer if it has the wanted field, and otherwise raises its error."""
    if wanted not in answer:
        words = " ".join(str(answer.get("error_description") or answer.get("error")).split())
        raise OAuthError(f"The sign-in service answered: {words.rstrip('.')}.{advice}")
    return answer
