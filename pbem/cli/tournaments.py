"""`pbem tournament`."""

import click

COMMANDS: list[click.Command] = []
