"""What each mail will report, and how it gets into the outbox."""
