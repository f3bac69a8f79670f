"""Puzzles and lessons on the tapping board."""

from flask import Blueprint

blueprint = Blueprint("exercises", __name__)
