web: gunicorn --config python:pbem.cli.gunicorn "pbem.web:create_app()"
listener: pbem listen
worker: pbem work
