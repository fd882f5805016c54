import django.contrib.postgres.fields
from django.db import migrations, models

import cases.models.fields
from cases.ledger.snapshots import hiding_withdrawn

TABLES = ["transaction", "counterpart", "alert", "outcome", "label", "link", "account", "customer", "relation", "rate"]


class Migration(migrations.Migration):
    dependencies = [
        ("cases", "0017_screening_counterparts"),
    ]

    operations = [
        migrations.CreateModel(
            name="ImportLine",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("load", models.BigIntegerField(db_index=True)),
                ("is_rejected", models.BooleanField()),
                ("file", models.TextField()),
                ("line", models.IntegerField()),
                ("column", models.TextField()),
                ("cause", models.TextField()),
                ("text", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Repeat",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("load", models.BigIntegerField(db_index=True)),
                ("table", models.TextField()),
                ("ids", django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), size=None)),
            ],
        ),
        migrations.AddField(
            model_name="account",
            name="withdrawn",
            field=models.BooleanField(db_default=False, help_text="From this version on, snapshots leave the row out"),
        ),
        migrations.AddField(
            model_name="alert",
            name="withdrawn",
            field=models.BooleanField(db_default=False, help_text="From this version on, snapshots leave the row out"),
        ),
        migrations.AddField(
            model_name="counterpart",
            name="entry",
            field=cases.models.fields.IdentifierField(db_collation="C", null=True),
        ),
        migrations.AddField(
            model_name="counterpart",
            name="withdrawn",
            field=models.BooleanField(db_default=False, help_text="From this version on, snapshots leave the row out"),
        ),
        migrations.AddField(
            model_name="customer",
            name="withdrawn",
            field=models.BooleanField(db_default=False, help_text="From this version on, snapshots leave the row out"),
        ),
        migrations.AddField(
            model_name="label",
            name="withdrawn",
            field=models.BooleanField(db_default=False, help_text="From this version on, snapshots leave the row out"),
        ),
        migrations.AddField(
            model_name="link",
            name="withdrawn",
            field=models.BooleanField(db_default=False, help_text="From this version on, snapshots leave the row out"),
        ),
        migrations.AddField(
            model_name="outcome",
            name="withdrawn",
            field=models.BooleanField(db_default=False, help_text="From this version on, snapshots leave the row out"),
        ),
        migrations.AddField(
            model_name="rate",
            name="withdrawn",
            field=models.BooleanField(db_default=False, help_text="From this version on, snapshots leave the row out"),
        ),
        migrations.AddField(
            model_name="relation",
            name="withdrawn",
            field=models.BooleanField(db_default=False, help_text="From this version on, snapshots leave the row out"),
        ),
        migrations.AddField(
            model_name="transaction",
            name="entry",
            field=cases.models.fields.IdentifierField(db_collation="C", null=True),
        ),
        migrations.AddField(
            model_name="transaction",
            name="withdrawn",
            field=models.BooleanField(db_default=False, help_text="From this version on, snapshots leave the row out"),
        ),
        migrations.AddIndex(
            model_name="counterpart",
            index=models.Index(
                condition=models.Q(("entry__isnull", False)), fields=["entry"], name="counterpart_entry"
            ),
        ),
        migrations.AddIndex(
            model_name="transaction",
            index=models.Index(
                condition=models.Q(("entry__isnull", False)), fields=["entry"], name="transaction_entry"
            ),
        ),
        *(hiding_withdrawn(f"{table}s_at", f"cases_{table}") for table in TABLES),
    ]
