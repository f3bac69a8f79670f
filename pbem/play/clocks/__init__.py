"""Game clocks, and the pauses that stop them: vacations and our own outages."""
