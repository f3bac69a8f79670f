"""The routes that programs call: robots.txt, Prometheus metrics, and a mail app's Unsubscribe button."""

import hmac
from collections.abc import Iterator
from urllib.parse import urlsplit

from flask import Blueprint, Response, abort, request
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from notation.messages import msg
from pbem.db import server
from pbem.play import jobs
from pbem.play.actions import delivery
from pbem.play.clocks import pauses
from pbem.play.clocks.pauses import PauseCause
from pbem.play.queues import backlog, tokens
from pbem.web.context import site
from pbem.web.templating import render

blueprint = Blueprint("for_programs", __name__)


@blueprint.get("/robots.txt")
def robots() -> Response:
    """Serves robots.txt.

    Crawlers ask only at the root of a host, so a proxy may bring them here without the path prefix.
    """
    prefix = urlsplit(site().settings.site_url).path or request.script_root
    rules = [f"Allow: {prefix}{path}" for each in site().pages for path in each.for_crawlers]
    rules += [f"Disallow: {prefix}{path}" for each in site().pages for path in each.not_for_crawlers]
    return Response("\n".join(["User-agent: *", *rules, ""]), mimetype="text/plain")


@blueprint.get("/metrics")
def metrics() -> Response:
    """Serves the Prometheus metrics to a client that has the metrics token."""
    token = site().settings.metrics_token
    if token is None:
        abort(404)
    if not hmac.compare_digest(request.headers.get("Authorization", "").encode(), f"Bearer {token}".encode()):
        return Response("This needs the metrics token.\n", 401, {"WWW-Authenticate": "Bearer"}, "text/plain")
    registry = CollectorRegistry()
    registry.register(_FromDatabase())
    return Response(
        generate_latest(registry), content_type=CONTENT_TYPE_LATEST, headers={"Cache-Control": "no-store"}
    )


class _FromDatabase(Collector):
    """Collects the metrics from the database, so that any web process speaks for the whole server."""

    def collect(self) -> Iterator[Metric]:
        with site().database.read() as db:
            queued, seen, now = backlog.totals(db), pauses.last_seen(db), site().clock()
            stuck_since = backlog.stuck_since(db, now)
            crashed = jobs.with_errors(db)
            totals = {name: server.total(db, name) for name in (server.REFUSALS, server.BOUNCES)}
        depth = GaugeMetricFamily("pbem_queue_depth", "Mails in a queue.", labels=["queue", "state"])
        age = GaugeMetricFamily("pbem_queue_age_seconds", "The age of the oldest.", labels=["queue", "state"])
        for (direction, state), (count, since) in queued.items():
            depth.add_metric([f"{direction}box", state], count)
            age.add_metric([f"{direction}box", state], (now - (since or now)).total_seconds())
        silence = GaugeMetricFamily(
            "pbem_silence_seconds", "Since a part last showed that it is up.", labels=["part"]
        )
        for part, moment in ({PauseCause.RELAY.value: now} | seen).items():
            silence.add_metric([part], (now - moment).total_seconds())
        broken = GaugeMetricFamily("pbem_crashed_jobs", "Jobs whose last attempt crashed.", labels=["state"])
        broken.add_metric(["retrying"], sum(job.due_at is not None for job in crashed))
        broken.add_metric(["failed"], sum(job.due_at is None for job in crashed))
        yield from (depth, age, silence, broken)
        yield GaugeMetricFamily("pbem_mail_stuck", "1 if mail has been stuck for an hour.", bool(stuck_since))
        for name, total in totals.items():
            yield CounterMetricFamily(f"pbem_{name}", f"All {name} so far.", total)


@blueprint.route("/unsubscribe/<token>", methods=["GET", "POST"])
def unsubscribe(token: str) -> str:
    """Stops all mail to the token's address on a POST (RFC 8058).

    A GET only asks, because virus scanners follow links.
    """
    with site().database.read() as db:
        key = tokens.find(db, tokens.UNSUBSCRIBE, token)
    if key is None:
        abort(404, msg('This link is incomplete or wrong. You can also reply "stop" to any of our mails.'))
    if request.method == "POST":
        with site().database.write() as db:
            delivery.unsubscribe(db, key.address, site().clock())
    return render("unsubscribe.html", is_done=request.method == "POST")
