import subprocess
import sys

from django.conf import settings

COMPARE = """
import django
django.setup()
from django.conf import settings
from cases import jobs
from cases.log import payloads, projections, writing
from sentry_site.presentation import slots

def registered():
    reducers = {(model, kind) for model, kinds in projections._reducers.items() for kind in kinds}
    reactions = {one for many in writing._reactions.values() for one in many}
    return {*jobs._kinds, *payloads._decoders, *reducers, *reactions, *(one.template for one in slots._panels)}

at_start = registered()
assert len(at_start) > 100
import pathlib, importlib
for app in settings.PROJECT_APPS:
    for path in pathlib.Path(app).rglob("*.py"):
        if path.stem not in ("__main__", "asgi") and "migrations" not in path.parts:
            importlib.import_module(".".join(path.with_suffix("").parts).removesuffix(".__init__"))
print(sorted(map(str, registered() - at_start)))
"""


def test_every_job_event_reducer_and_panel_is_registered_at_start_up():
    command = [sys.executable, "-c", COMPARE]
    done = subprocess.run(command, cwd=settings.BASE_DIR, capture_output=True, text=True)
    assert done.stdout.strip() == "[]", done.stdout + done.stderr
