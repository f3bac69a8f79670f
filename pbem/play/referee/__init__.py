"""The rules of correspondence play, applied to a game that is locked. Only actions may call them."""
