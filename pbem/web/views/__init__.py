"""The routes, as Flask blueprints. Their markup is in `templates/web/`."""
