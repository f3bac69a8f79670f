"""The computer opponent. Its search is `notation.engine.search`."""
