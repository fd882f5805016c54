"""The `product` fixture: web server, workers and scheduler on their own PostgreSQL and Valkey."""

import pytest

from tests.plugins.installation import small_installation


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    # On one xdist worker, so that the product and the browser start once.
    for item in items:
        if "running_product" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("product"))


@pytest.fixture(scope="session")
def product_installation(tmp_path_factory):
    home = tmp_path_factory.mktemp("product")
    return small_installation(home, SENTRYDESK_LOG_FORMAT="text", SENTRYDESK_LOG_DETAIL="1")


@pytest.fixture(scope="session")
def running_product(product_installation):
    with product_installation.serving("up", "--port=0") as server:
        assert server.url
        yield server


@pytest.fixture
def product(running_product, product_installation, django_db_blocker):
    """The running product, with this test's ORM, wake-ups and broadcasts pointed at it.

    All tests share it and nothing is rolled back, so use unique ids, and neither `db` nor `django_db`.
    """
    seen = len(running_product.output())
    with django_db_blocker.unblock(), product_installation.attached():
        yield running_product
    print(running_product.output()[seen:])
