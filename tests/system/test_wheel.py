import zipfile

from django.conf import settings
from hatchling.builders.wheel import WheelBuilder

SHIPPED = ["sentry_site", "cases", "agents", "review", "sar", "evaluation", "templates", "static"]


def test_wheel_holds_every_file_that_the_product_needs(tmp_path):
    [built] = WheelBuilder(str(settings.BASE_DIR)).build(directory=str(tmp_path), versions=["standard"])
    files = (path for folder in SHIPPED for path in (settings.BASE_DIR / folder).rglob("*") if path.is_file())
    needed = {str(path.relative_to(settings.BASE_DIR)) for path in files if path.suffix != ".pyc"}
    with zipfile.ZipFile(built) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == needed
        [metadata] = [name for name in wheel.namelist() if name.endswith("/METADATA")]
        assert b"Requires-Dist: weasyprint" in wheel.read(metadata)
