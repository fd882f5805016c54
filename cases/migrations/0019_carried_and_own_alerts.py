from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("cases", "0018_withdrawals"),
    ]

    operations = [
        migrations.AddField(
            model_name="alert",
            name="carried_from",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="alert",
            name="carried_until",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="alert",
            name="is_own",
            field=models.BooleanField(null=True),
        ),
        migrations.AddIndex(
            model_name="outcome",
            index=models.Index(condition=models.Q(("label", "fraud")), fields=["load"], name="outcome_fraud_load"),
        ),
    ]
