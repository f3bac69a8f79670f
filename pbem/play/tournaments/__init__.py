"""Round robins and ladders.

`pairing` and `scoring` are pure. `progress` moves a tournament on whenever something has happened in it,
and `pbem.play.actions.tournaments` has what people do.
"""
