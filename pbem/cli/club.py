"""The commands for a club."""

import click

COMMANDS: list[click.Command] = []
