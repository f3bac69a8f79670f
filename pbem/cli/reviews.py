"""`pbem review`."""

import click

COMMANDS: list[click.Command] = []
