"""A play-by-email server for the games of `notation`."""
