"""The web site. It has no login and no cookie, and writes only on a token from a mail."""

from pbem.web.app import create_app

__all__ = ["create_app"]
