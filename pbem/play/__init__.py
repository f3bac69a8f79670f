"""The core of correspondence play.

It knows no MIME, no HTTP and no feature. Everything that changes a game goes through `actions`. What has
happened is reported as an `Event`, and what cannot be done as a `Refusal`.
"""
