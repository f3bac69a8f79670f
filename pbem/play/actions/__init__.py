"""The one way to change a game or an account, for mail, the site, programs, timers and the operator.

An action is a function that takes a `UnitOfWork`, and raises a `Refusal` if it cannot be done:

    work = UnitOfWork(db, now, player=player)
    work.act_on(scope)
    playing.play_turn(work, "Ud1-d3")
    work.announce()
"""
