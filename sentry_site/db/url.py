from typing import Any

import psycopg
from django.core.exceptions import ImproperlyConfigured
from psycopg.conninfo import conninfo_to_dict

FIELDS = {"NAME": "dbname", "USER": "user", "PASSWORD": "password", "HOST": "host", "PORT": "port"}


def database_settings(url: str) -> dict[str, Any]:
    """Django's settings for a URL, read by libpq so that it means what it means to psql."""
    try:
        given = conninfo_to_dict(url)
    except psycopg.ProgrammingError:
        # The error would quote the URL, password and all.
        raise ImproperlyConfigured("DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/NAME") from None
    fields = {field: given.pop(name, "") for field, name in FIELDS.items()}
    # Evidence queries are short and run thousands of times: prepare them, and never compile them.
    tuning = f"-c jit=off -c random_page_cost=1.1 {given.pop('options', '')}"
    options = {"prepare_threshold": 5, "connect_timeout": 5, "options": tuning, **given}
    return {"ENGINE": "django.db.backends.postgresql", **fields, "OPTIONS": options}
