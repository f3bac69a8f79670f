"""Listening, reading a reply, commands, keys, composing and sending."""
