"""Mail: receiving, parsing, understanding and answering it, the core's verbs, and sending."""
