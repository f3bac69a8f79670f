"""Sends mail: lays each notice in the outbox out, words it, builds its MIME and hands it to the relay."""
