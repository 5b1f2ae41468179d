import os

import pytest

from tests.mosquitto import Mosquitto


@pytest.fixture
def broker(tmp_path_factory):
    with Mosquitto(tmp_path_factory.mktemp("broker")) as running:
        yield running


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"No test may skip here: {report.longrepr[-1]}"
    return report
