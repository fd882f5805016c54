import pytest

from cases.watchlists.loading import load_watchlist
from tests.screening.lists import ALT, SDN


@pytest.fixture
def publish(db, tmp_path):
    def run(sdn=SDN, alt=ALT, **how):
        (tmp_path / "sdn.csv").write_text(sdn)
        (tmp_path / "alt.csv").write_text(alt)
        return load_watchlist([tmp_path / "sdn.csv", tmp_path / "alt.csv"], actor="system:tests", **how)

    return run


@pytest.fixture
def listed(publish):
    publish()
