"""`pbem puzzles`."""

import click

COMMANDS: list[click.Command] = []
