"""Gives each pytest process a home of its own, with PostgreSQL and Valkey unless the environment names others."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config):
    # This early because pytest-django reads the settings, which depend on the home, in the same hook.
    os.environ["SENTRYDESK_HOME"] = home = tempfile.mkdtemp(prefix="sentrydesk-tests-")
    early_config.add_cleanup(lambda: shutil.rmtree(home))


@pytest.fixture(scope="session", autouse=True)
def services():
    from sentry_site.runtime.local import local_services

    with local_services():
        yield


@pytest.fixture(scope="session")
def reference_dir():
    if not (folder := os.environ.get("SENTRYDESK_REFERENCE_DIR")):
        pytest.skip("SENTRYDESK_REFERENCE_DIR does not name the folder of reference data")
    return Path(folder)
