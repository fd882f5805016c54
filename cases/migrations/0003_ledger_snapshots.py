from django.db import migrations

from cases.ledger.snapshots import snapshot_function

# Every load with a lower id is at or before the position. Far behind the present it gives up, and answers 0.
FIRST_LOAD_AFTER = """
CREATE FUNCTION first_load_after(at bigint) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT CASE WHEN count(*) < 1000 THEN coalesce(min(id), 9223372036854775807) ELSE 0 END
        FROM (SELECT id FROM cases_load WHERE position > at ORDER BY position LIMIT 1000) later
    );
END $$
"""

TABLES = ["transaction", "alert", "outcome", "label", "link", "account", "customer", "rate"]


class Migration(migrations.Migration):
    dependencies = [("cases", "0002_initial")]

    operations = [
        migrations.RunSQL("CREATE EXTENSION IF NOT EXISTS vector", migrations.RunSQL.noop),
        migrations.RunSQL("CREATE SEQUENCE ledger_position", "DROP SEQUENCE ledger_position"),
        migrations.RunSQL([FIRST_LOAD_AFTER], "DROP FUNCTION first_load_after"),
        *(snapshot_function(f"{table}s_at", f"cases_{table}") for table in TABLES),
    ]
