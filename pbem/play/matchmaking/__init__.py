"""How players find a game: invitations and seeks."""
