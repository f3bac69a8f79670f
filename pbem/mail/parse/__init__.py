"""Parses a mail's bytes into its headers and the lines that its writer typed."""
