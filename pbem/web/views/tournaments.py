"""The list of tournaments, and each one's page."""

from flask import Blueprint

blueprint = Blueprint("tournaments", __name__)
