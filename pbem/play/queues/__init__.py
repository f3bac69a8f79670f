"""Mail as rows: the inbox, the outbox, and the key that ties a reply to the mail that it answers."""
