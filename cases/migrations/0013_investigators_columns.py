import django.db.models.deletion
import pgtrigger.compiler
import pgtrigger.migrations
from django.db import migrations, models

import cases.models.fields
from cases.ledger.snapshots import snapshot_function


class Migration(migrations.Migration):
    dependencies = [
        ("cases", "0012_counterparts"),
    ]

    operations = [
        migrations.CreateModel(
            name="Relation",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "id", "version", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("id", cases.models.fields.IdentifierField(db_collation="C")),
                ("version", models.IntegerField(default=1)),
                ("customer", cases.models.fields.IdentifierField(db_collation="C")),
                ("kind", models.TextField()),
                ("other_customer", cases.models.fields.IdentifierField(db_collation="C", null=True)),
                ("name", models.TextField(null=True)),
                ("account", cases.models.fields.IdentifierField(db_collation="C", null=True)),
                ("share", cases.models.fields.MoneyField(decimal_places=18, max_digits=38, null=True)),
                ("since", models.DateField(null=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="account",
            name="attributes",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="alert",
            name="attributes",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="alert",
            name="note",
            field=models.TextField(null=True),
        ),
        migrations.AddField(
            model_name="alert",
            name="source",
            field=models.TextField(null=True),
        ),
        migrations.AddField(
            model_name="customer",
            name="attributes",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="customer",
            name="known_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="customer",
            name="risk_rating",
            field=models.TextField(null=True),
        ),
        migrations.AddField(
            model_name="customer",
            name="volume_currency",
            field=models.TextField(null=True),
        ),
        migrations.AddField(
            model_name="label",
            name="role",
            field=models.TextField(help_text="The part that `account` played in a fraud", null=True),
        ),
        migrations.AddField(
            model_name="outcome",
            name="role",
            field=models.TextField(null=True),
        ),
        migrations.AddField(
            model_name="transaction",
            name="attributes",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="transaction",
            name="branch",
            field=models.TextField(null=True),
        ),
        migrations.AddField(
            model_name="transaction",
            name="conductor",
            field=models.TextField(help_text="Who stood at the counter: a customer's id, or a name", null=True),
        ),
        migrations.AddField(
            model_name="transaction",
            name="from_institution",
            field=models.TextField(null=True),
        ),
        migrations.AddField(
            model_name="transaction",
            name="from_name",
            field=models.TextField(null=True),
        ),
        migrations.AddField(
            model_name="transaction",
            name="other_parties",
            field=models.TextField(help_text="Separated by |", null=True),
        ),
        migrations.AddField(
            model_name="transaction",
            name="reference",
            field=models.TextField(null=True),
        ),
        migrations.AddField(
            model_name="transaction",
            name="reverses",
            field=cases.models.fields.IdentifierField(
                db_collation="C", help_text="The earlier transaction that this one undoes", null=True
            ),
        ),
        migrations.AddField(
            model_name="transaction",
            name="to_institution",
            field=models.TextField(null=True),
        ),
        migrations.AddField(
            model_name="transaction",
            name="to_name",
            field=models.TextField(null=True),
        ),
        migrations.AddIndex(
            model_name="transaction",
            index=models.Index(
                condition=models.Q(("reverses__isnull", False)), fields=["reverses"], name="transaction_reverses"
            ),
        ),
        migrations.AddIndex(
            model_name="transaction",
            index=models.Index(
                condition=models.Q(("conductor__isnull", False)),
                fields=["conductor", "occurred_at"],
                name="transaction_conductor",
            ),
        ),
        migrations.AddIndex(
            model_name="transaction",
            index=models.Index(fields=["load"], name="transaction_load"),
        ),
        migrations.AddField(
            model_name="relation",
            name="load",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="cases.load",
            ),
        ),
        migrations.AddIndex(
            model_name="relation",
            index=models.Index(condition=models.Q(("version__gt", 1)), fields=["version"], name="relation_revised"),
        ),
        migrations.AddIndex(
            model_name="relation",
            index=models.Index(fields=["customer"], name="relation_customer"),
        ),
        migrations.AddIndex(
            model_name="relation",
            index=models.Index(fields=["other_customer"], name="relation_other_customer"),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="relation",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="36aeddf091311680437d2ed313c0ab79f7636465",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_5080e",
                    table="cases_relation",
                    when="BEFORE",
                ),
            ),
        ),
        snapshot_function("relations_at", "cases_relation"),
    ]
