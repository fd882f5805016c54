"""The `product` fixture: web server, workers and scheduler on their own PostgreSQL and Valkey."""

import pytest
from celery import Celery
from django.conf import settings as django_settings

from sentry_site.celery import app
from sentry_site.database_url import database_settings
from sentry_site.services.scratch import default_database
from tests.plugins.installation import Installation


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    # On one xdist worker, so that the product and the browser start once.
    for item in items:
        if "running_product" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("product"))


@pytest.fixture(scope="session")
def product_installation(tmp_path_factory):
    variables = {
        "SENTRYDESK_SECRET_KEY": django_settings.SECRET_KEY,
        "SENTRYDESK_CHECKPOINT_KEY": django_settings.CHECKPOINT_KEY,
        "SENTRYDESK_WEB_PROCESSES": "1",
        "SENTRYDESK_QUICK_PROCESSES": "1",
        "SENTRYDESK_LOG_FORMAT": "text",
        "SENTRYDESK_LOG_DETAIL": "1",
    }
    return Installation(tmp_path_factory.mktemp("product"), variables)


@pytest.fixture(scope="session")
def running_product(product_installation):
    with product_installation.serving("up", "--port=0") as server:
        assert server.url
        yield server


@pytest.fixture
def product(running_product, product_installation, django_db_blocker, settings, monkeypatch):
    """The running product, with this test's ORM, wake-ups and broadcasts pointed at it.

    All tests share it and nothing is rolled back, so use unique ids, and neither `db` nor `django_db`.
    """
    urls = product_installation.urls()
    settings.CHANNEL_LAYERS = {
        "default": settings.CHANNEL_LAYERS["default"] | {"CONFIG": {"hosts": [urls["REDIS_URL"]]}},
    }
    seen = len(running_product.output())
    with (
        Celery(broker=urls["REDIS_URL"].replace("unix://", "redis+socket://"), set_as_current=False) as sender,
        django_db_blocker.unblock(),
        default_database(**database_settings(urls["DATABASE_URL"])),
    ):
        sender.conf.task_default_queue = settings.CELERY_TASK_DEFAULT_QUEUE
        monkeypatch.setattr(app, "producer_or_acquire", sender.producer_or_acquire)
        yield running_product
    print(running_product.output()[seen:])
