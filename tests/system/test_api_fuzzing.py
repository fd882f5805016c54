"""Schemathesis against the OpenAPI schema. A longer run: FUZZ_EXAMPLES=500 FUZZ_SEED=2 python manage.py test ..."""

import os
import subprocess
import sys
from uuid import uuid4

from cases.accounts.api_keys import create_key
from cases.models import Scope
from sentry_site.accounts.roles import Role
from sentry_site.models import User
from tests import ledgers


def test_no_request_gets_a_server_error(product, tmp_path):
    user = User.objects.create_user(uuid4().hex, roles=[Role.SENIOR_REVIEWER, Role.API_CLIENT])
    _, key = create_key(name="fuzzing", scopes=Scope.values, user=user, actor="system:tests")
    # Without a real case, every call on one would stop at its 404.
    account = uuid4().hex
    body = ledgers.alert(account, id=account, transaction="not in the ledger")
    case = product.call("POST", "/api/cases", body, key=key).json()["id"]
    (tmp_path / "schemathesis.toml").write_text(f'[parameters]\n"path.case_id" = "{case}"\n')
    examples = os.environ.get("FUZZ_EXAMPLES")
    options = [
        f"--header=Authorization: Bearer {key}",
        "--checks=not_a_server_error",
        f"--phases={'coverage,fuzzing,stateful' if examples else 'fuzzing'}",
        f"--max-examples={examples or 10}",
        f"--seed={os.environ.get('FUZZ_SEED', 1)}",
        "--suppress-health-check=all",
    ]
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{product.url}/api/schema", *options]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    print(done.stdout, done.stderr)
    assert done.returncode == 0
