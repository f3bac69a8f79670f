"""The web site. Unsubscribing aside, it only reads, so it has no login and no cookie."""

from pbem.web.app import create_app

__all__ = ["create_app"]
