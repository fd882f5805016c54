from django.db import migrations


class Migration(migrations.Migration):
    """Has the ledger indexed again, since a word of one or two letters is now a lexeme of its own."""

    dependencies = [("review", "0005_teamwork")]

    operations = [
        migrations.RunSQL(
            ["DELETE FROM review_searchterm WHERE kind <> 'investigation'", "DELETE FROM review_searchposition"],
            migrations.RunSQL.noop,
        )
    ]
