"""CI has all that the tests need, so a test that would skip there fails, with its reason."""

import os

import pytest


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _unskipped((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _unskipped((yield))


def _unskipped(report):
    if os.environ.get("CI") == "true" and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"Nothing may skip in CI. {report.longrepr[2]}"
    return report
