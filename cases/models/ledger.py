"""The ledger: facts, append-only, keyed by id and version. Read it through `cases.evidence`."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.db.models.functions import Now, Upper

from cases.models.fields import IdentifierField, MoneyField, append_only


class Load(models.Model):
    """Rows that arrived together. It is written last, so that positions follow the order of commits."""

    position = models.BigIntegerField(unique=True)
    source = models.TextField()
    actor = models.TextField()
    loaded_at = models.DateTimeField(db_default=Now())
    monitored = models.BooleanField(db_default=False, help_text="False for rows that were stored as history")

    class Meta:
        triggers = append_only()

    def __str__(self) -> str:
        return f"Load {self.position}"


class LedgerRow(models.Model):
    pk = models.CompositePrimaryKey("id", "version")
    id = IdentifierField()
    version = models.IntegerField(default=1)
    load = models.ForeignKey(Load, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")

    class Meta:
        abstract = True
        triggers = append_only()
        indexes = [models.Index(fields=["version"], condition=Q(version__gt=1), name="%(class)s_revised")]

    def __str__(self) -> str:
        return self.id


class WithdrawableRow(LedgerRow):
    """A row that an import can bring, and so that its withdrawal can take back. See `cases.ledger.withdrawing`."""

    withdrawn = models.BooleanField(db_default=False, help_text="From this version on, snapshots leave the row out")

    class Meta(LedgerRow.Meta):
        abstract = True


class Repeat(models.Model):
    """Rows that an import held, and that were stored already."""

    load = models.BigIntegerField(db_index=True)
    table = models.TextField()
    ids = ArrayField(models.TextField())

    def __str__(self) -> str:
        return f"Repeats of load {self.load}"


class Transaction(WithdrawableRow):
    occurred_at = models.DateTimeField()
    from_account = IdentifierField(null=True)
    to_account = IdentifierField(null=True)
    amount = MoneyField()
    currency = models.TextField()
    channel = models.TextField(null=True)
    status = models.TextField(default="completed")
    mcc = models.TextField(null=True)
    from_country = models.TextField(null=True)
    to_country = models.TextField(null=True)
    memo = models.TextField(null=True)
    reverses = IdentifierField(null=True, help_text="The earlier transaction that this one undoes")
    branch = models.TextField(null=True)
    conductor = models.TextField(null=True, help_text="Who stood at the counter: a customer's id, or a name")
    reference = models.TextField(null=True)
    from_name = models.TextField(null=True)
    to_name = models.TextField(null=True)
    from_institution = models.TextField(null=True)
    to_institution = models.TextField(null=True)
    other_parties = models.TextField(null=True, help_text="Separated by |")
    attributes = models.JSONField(null=True)
    # For a statement's entry that names both accounts. See `cases.importing.transfers.pairing`.
    statement = IdentifierField(null=True)
    end_to_end = models.TextField(null=True)
    remittance = models.TextField(null=True)
    # The key by which another message about the same payment finds it. See `cases.importing.transfers`.
    entry = IdentifierField(null=True)

    class Meta(LedgerRow.Meta):
        indexes = [
            *LedgerRow.Meta.indexes,
            models.Index(fields=["from_account", "occurred_at"], name="transaction_outgoing"),
            models.Index(fields=["to_account", "occurred_at"], name="transaction_incoming"),
            models.Index(fields=["statement"], condition=Q(statement__isnull=False), name="transaction_statement"),
            models.Index(fields=["reverses"], condition=Q(reverses__isnull=False), name="transaction_reverses"),
            models.Index(
                fields=["conductor", "occurred_at"], condition=Q(conductor__isnull=False), name="transaction_conductor"
            ),
            models.Index(Upper("reference"), condition=Q(reference__isnull=False), name="transaction_reference"),
            models.Index(Upper("end_to_end"), condition=Q(end_to_end__isnull=False), name="transaction_end_to_end"),
            models.Index(fields=["entry"], condition=Q(entry__isnull=False), name="transaction_entry"),
            # Monitoring reads each load's rows once.
            models.Index(fields=["load"], name="transaction_load"),
        ]
        constraints = [
            models.CheckConstraint(condition=Q(amount__gte=0), name="transaction_amount_not_negative"),
            models.CheckConstraint(
                condition=Q(from_account__isnull=False) | Q(to_account__isnull=False), name="transaction_has_account"
            ),
        ]


class Counterpart(WithdrawableRow):
    """A statement's entry for a transfer that the other account's statement had already made a transaction."""

    transaction = IdentifierField()
    occurred_at = models.DateTimeField()
    from_account = IdentifierField()
    to_account = IdentifierField()
    amount = MoneyField()
    currency = models.TextField()
    memo = models.TextField(null=True)
    entry = IdentifierField(null=True)

    class Meta(LedgerRow.Meta):
        indexes = [
            *LedgerRow.Meta.indexes,
            models.Index(fields=["transaction"], name="counterpart_transaction"),
            models.Index(fields=["load"], name="counterpart_load"),
            models.Index(fields=["entry"], condition=Q(entry__isnull=False), name="counterpart_entry"),
        ]


class Alert(WithdrawableRow):
    raised_at = models.DateTimeField()
    account = IdentifierField()
    transaction = IdentifierField(null=True)
    rule = models.TextField(null=True)
    device = IdentifierField(null=True)
    ip = IdentifierField(null=True)
    ip_country = models.TextField(null=True)
    proxy = models.BooleanField(null=True)
    emulator = models.BooleanField(null=True)
    distance_km = models.FloatField(null=True)
    impossible_travel = models.BooleanField(null=True)
    source = models.TextField(null=True)
    note = models.TextField(null=True)
    attributes = models.JSONField(null=True)
    carried_from = models.DateTimeField(null=True)
    carried_until = models.DateTimeField(null=True)
    is_own = models.BooleanField(null=True)

    class Meta(LedgerRow.Meta):
        indexes = [*LedgerRow.Meta.indexes, models.Index(fields=["transaction"], name="alert_transaction")]


class Outcome(WithdrawableRow):
    known_at = models.DateTimeField()
    label = models.TextField()
    alert = IdentifierField(null=True)
    transaction = IdentifierField(null=True)
    account = IdentifierField(null=True)
    typology = models.TextField(null=True)
    note = models.TextField(null=True)
    source = models.TextField(default="reported")
    role = models.TextField(null=True)

    class Meta(LedgerRow.Meta):
        indexes = [
            *LedgerRow.Meta.indexes,
            models.Index(fields=["alert"], name="outcome_alert"),
            models.Index(fields=["transaction"], name="outcome_transaction"),
            models.Index(fields=["alert"], condition=Q(source="sample"), name="outcome_sample"),
            models.Index(fields=["load"], condition=Q(label="fraud"), name="outcome_fraud_load"),
        ]
        constraints = [models.CheckConstraint(condition=Q(label__in=["fraud", "legitimate"]), name="outcome_label")]


class Label(WithdrawableRow):
    """An outcome, under the same id, traced to the accounts it concerns. See `cases.ledger.labels`."""

    known_at = models.DateTimeField()
    fraud = models.BooleanField()
    about = IdentifierField(help_text="The transaction, alert or account. A later label about it replaces this one.")
    account = IdentifierField()
    counterparty = IdentifierField(null=True)
    transaction = IdentifierField(null=True)
    occurred_at = models.DateTimeField(null=True)
    amount = MoneyField(null=True)
    currency = models.TextField(null=True)
    source = models.TextField()
    role = models.TextField(null=True, help_text="The part that `account` played in a fraud")

    class Meta(LedgerRow.Meta):
        indexes = [
            *LedgerRow.Meta.indexes,
            models.Index(fields=["about"], name="label_about"),
            models.Index(fields=["account", "known_at"], name="label_account"),
            models.Index(fields=["counterparty", "known_at"], name="label_counterparty"),
            models.Index(fields=["account", "known_at"], condition=Q(fraud=True), name="label_account_fraud"),
            models.Index(fields=["counterparty", "known_at"], condition=Q(fraud=True), name="label_counterparty_fraud"),
        ]


class UntracedOutcome(models.Model):
    """An outcome that waits for the transaction or alert that it names."""

    id = IdentifierField(primary_key=True)

    def __str__(self) -> str:
        return self.id


class Link(WithdrawableRow):
    account = IdentifierField()
    kind = IdentifierField()
    value = IdentifierField()
    seen_at = models.DateTimeField()

    class Meta(LedgerRow.Meta):
        indexes = [
            *LedgerRow.Meta.indexes,
            models.Index(fields=["account", "seen_at"], name="link_account"),
            models.Index(fields=["value", "kind", "account", "seen_at"], name="link_value"),
            models.Index(fields=["load"], name="link_load"),
        ]


class Account(WithdrawableRow):
    customer = IdentifierField(null=True)
    holder = models.TextField(null=True)
    institution = models.TextField(null=True)
    kind = models.TextField(null=True)
    opened_at = models.DateTimeField(null=True)
    country = models.TextField(null=True)
    attributes = models.JSONField(null=True)

    class Meta(LedgerRow.Meta):
        indexes = [
            *LedgerRow.Meta.indexes,
            models.Index(fields=["customer"], name="account_customer"),
            models.Index(fields=["load"], name="account_load"),
        ]


class Customer(WithdrawableRow):
    name = models.TextField()
    kind = models.TextField(null=True)
    born_on = models.DateField(null=True)
    tax_id = models.TextField(null=True)
    address = models.TextField(null=True)
    city = models.TextField(null=True)
    region = models.TextField(null=True)
    postcode = models.TextField(null=True)
    country = models.TextField(null=True)
    occupation = models.TextField(null=True)
    expected_monthly_volume = MoneyField(null=True)
    kyc_status = models.TextField(null=True)
    kyc_flags = models.TextField(null=True, help_text="Separated by |")
    risk_rating = models.TextField(null=True)
    volume_currency = models.TextField(null=True)
    known_at = models.DateTimeField(null=True)
    attributes = models.JSONField(null=True)

    class Meta(LedgerRow.Meta):
        indexes = [*LedgerRow.Meta.indexes, models.Index(fields=["load"], name="customer_load")]


class Relation(WithdrawableRow):
    """Somebody who is a customer's owner, joint holder, signer, attorney or relative."""

    customer = IdentifierField()
    kind = models.TextField()
    other_customer = IdentifierField(null=True)
    name = models.TextField(null=True)
    account = IdentifierField(null=True)
    share = MoneyField(null=True)
    since = models.DateField(null=True)

    class Meta(LedgerRow.Meta):
        indexes = [
            *LedgerRow.Meta.indexes,
            models.Index(fields=["customer"], name="relation_customer"),
            models.Index(fields=["other_customer"], name="relation_other_customer"),
            models.Index(fields=["load"], name="relation_load"),
        ]


class Rate(WithdrawableRow):
    """On `day`, one unit of `currency` was worth `rate` units of `to_currency`."""

    day = models.DateField()
    currency = models.TextField()
    to_currency = models.TextField()
    rate = MoneyField()
    source = models.TextField(null=True)

    class Meta(LedgerRow.Meta):
        indexes = [*LedgerRow.Meta.indexes, models.Index(fields=["currency", "to_currency", "day"], name="rate_day")]
