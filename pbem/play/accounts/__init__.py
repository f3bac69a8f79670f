"""People: players, their addresses and mailboxes, who may join, and their quotas."""
