from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("agents", "0006_guard_and_promotion"),
    ]

    operations = [
        migrations.CreateModel(
            name="SignalPage",
            fields=[
                ("code", models.TextField(primary_key=True, serialize=False)),
                ("title", models.TextField()),
            ],
            options={
                "verbose_name": "signal",
                "managed": False,
            },
        ),
    ]
