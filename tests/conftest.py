import os

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = ["tests.support.fixtures", "tests.support.chromium"]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_settings_from_the_shell(monkeypatch):
    """A developer's own relay or database must never be reached from a test."""
    for name in list(os.environ):
        if name.startswith("PBEM_") or name in ("PORT", "DATABASE_URL"):
            monkeypatch.delenv(name)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("FAIL_ON_SKIP"):
        report.outcome = "failed"
        report.longrepr = f"No test may skip when FAIL_ON_SKIP is set: {report.longrepr}"
    return report
