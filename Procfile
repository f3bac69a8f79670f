web: gunicorn "pbem.web:create_app()" --bind "${PBEM_HOST:-127.0.0.1}:${PORT:-8000}" --threads 4
listener: pbem listen
worker: pbem work
