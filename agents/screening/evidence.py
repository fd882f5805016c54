"""Everything that is screened for one customer, and the payments behind a hit."""

from datetime import date, datetime
from decimal import Decimal
from typing import NamedTuple

from cases.evidence.query import Query


class Party(NamedTuple):
    """A name, a text or a number, with whose it is."""

    id: str
    role: str  # customer, counterparty, description, bank, other_party, conductor, or a kind of relation
    source: str  # record or payment for a name, or else: text, account, number
    name: str
    kind: str | None
    born_on: str | None  # as text, which a language model is never shown
    country: str | None
    account: str | None  # the other side of the payments
    other_customer: str | None  # whose that account is, if the bank's own customer's
    related_to: str | None
    share: Decimal | None
    is_dealing: bool  # it comes from payments, and is no standing fact about the customer

    @property
    def birth_date(self) -> date | None:
        return date.fromisoformat(self.born_on) if self.born_on else None


class Payment(NamedTuple):
    id: str
    occurred_at: datetime
    amount: Decimal
    currency: str
    account: str | None
    own_account: str
    texts: list[str]
    stored_at: datetime


_PAID = """transactions_at(:position) t
        WHERE (t.from_account = ANY (:accounts) OR t.to_account = ANY (:accounts))
          AND t.occurred_at >= :since AND (t.occurred_at <= :as_of OR t.id = :transaction)"""
_WORDS = "from_name, to_name, from_institution, to_institution, conductor, other_parties"


def _dealing(payments: str) -> str:
    """Those payments, as seen from `:accounts`."""
    return f"""
    dealing AS (
        SELECT t.*, side.own, side.own_name, side.other_name,
            CASE WHEN side.other <> ALL (:accounts) THEN side.other END AS other,
            coalesce(side.other = ANY (:accounts), false) AS is_internal
        FROM ({payments}
        ) t, LATERAL (
            SELECT from_account, from_name, to_account, to_name WHERE from_account = ANY (:accounts)
            UNION ALL
            SELECT to_account, to_name, from_account, from_name WHERE from_account = ANY (:accounts) IS NOT TRUE
        ) side (own, own_name, other, other_name)
    )"""


# Where an entry stood in two statements, each has its own description.
_OTHER_DESCRIPTIONS = "ARRAY(SELECT memo FROM counterparts_at(:position) WHERE transaction = t.id ORDER BY id)"
_EACH_PAYMENT = f"""
        SELECT *, ARRAY[memo, reference] || {_OTHER_DESCRIPTIONS} AS descriptions FROM {_PAID}"""
# Most of a customer's payments repeat the words of another, and are taken apart only once.
_EACH_WORDING = f"""
        SELECT DISTINCT from_account, to_account, {_WORDS}, memo, reference,
            CASE WHEN EXISTS (SELECT FROM cases_counterpart) THEN {_OTHER_DESCRIPTIONS} END AS other_descriptions
        FROM {_PAID}"""
_SUBJECT = {"accounts": "text[]", "since": "timestamptz", "as_of": "timestamptz", "transaction": "text"}
_NOT_RELATED = "NULL::text, NULL::numeric"

# `:customer` is the account's id, where it has no customer.
PARTIES = Query(
    "screened_names",
    "Every name, description and number of the customer, of those related to them, and on their payments",
    f"""
    WITH RECURSIVE {_dealing(_EACH_WORDING)}, written AS (
        SELECT DISTINCT said.role, said.text, other, CASE WHEN said.role = 'description' THEN own END AS own
        FROM dealing, LATERAL (
            VALUES ('customer', own_name), (CASE WHEN is_internal THEN 'customer' ELSE 'counterparty' END, other_name),
                ('conductor', conductor), ('bank', from_institution), ('bank', to_institution),
                ('description', memo), ('description', reference)
            UNION ALL SELECT 'description', unnest(other_descriptions)
            UNION ALL SELECT 'other_party', unnest(string_to_array(other_parties, '|'))
        ) said (role, text)
        WHERE num_nonnulls({_WORDS}, memo, reference, other_descriptions) > 0
          AND said.text IS NOT NULL
    ), side AS (
        SELECT one.id, role, coalesce(a.customer, one.id) AS party, a.customer, a.holder, a.institution,
            c.name, c.kind, c.born_on, coalesce(c.country, a.country) AS country, c.tax_id
        FROM (
            SELECT unnest(:accounts), 'customer'
            UNION SELECT other, 'counterparty' FROM dealing WHERE other IS NOT NULL
        ) one (id, role)
        LEFT JOIN LATERAL (SELECT * FROM accounts_at(:position) WHERE id = one.id LIMIT 1) a ON true
        LEFT JOIN LATERAL (SELECT * FROM customers_at(:position) WHERE id = a.customer LIMIT 1) c ON true
    ), related AS (
        SELECT id, customer, kind, other_customer, name, share FROM relations_at(:position)
        WHERE customer = :customer AND :has_customer
        UNION
        SELECT r.id, r.customer, r.kind, r.other_customer, r.name, r.share
        FROM related, LATERAL (SELECT * FROM relations_at(:position) WHERE customer = related.other_customer) r
        WHERE related.kind = 'owner' AND r.kind = 'owner'
    )
    SELECT :customer AS id, 'customer' AS role, said.source, said.text AS name, kind, born_on::text, country,
        NULL::text AS account, NULL::text AS other_customer, NULL::text AS related_to, NULL::numeric AS share,
        false AS is_dealing
    FROM customers_at(:position), LATERAL (VALUES ('record', name), ('number', tax_id)) said (source, text)
    WHERE id = :customer AND :has_customer AND said.text IS NOT NULL
    UNION
    SELECT CASE said.role WHEN 'bank' THEN said.text ELSE party END,
        said.role, said.source, said.text, kind, born_on::text, country,
        CASE WHEN side.role = 'counterparty' THEN id END, CASE WHEN side.role = 'counterparty' THEN customer END,
        {_NOT_RELATED}, side.role = 'counterparty'
    FROM side, LATERAL (
        VALUES (role, 'record', name), (role, 'record', holder), (role, 'account', id), ('bank', 'record', institution)
    ) said (role, source, text)
    WHERE said.text IS NOT NULL
    UNION
    SELECT CASE w.role WHEN 'customer' THEN :customer WHEN 'counterparty' THEN coalesce(side.party, w.text)
            WHEN 'description' THEN w.own ELSE w.text END,
        w.role, CASE w.role WHEN 'description' THEN 'text' ELSE 'payment' END,
        CASE w.role WHEN 'conductor' THEN coalesce(c.name, w.text) ELSE w.text END, c.kind, c.born_on::text,
        coalesce(c.country, CASE w.role WHEN 'counterparty' THEN side.country END),
        w.other, side.customer, {_NOT_RELATED}, true
    FROM written w LEFT JOIN side ON side.id = w.other
    LEFT JOIN LATERAL (
        SELECT * FROM customers_at(:position) WHERE id = CASE w.role
            WHEN 'conductor' THEN w.text WHEN 'counterparty' THEN side.customer
            WHEN 'customer' THEN CASE WHEN :has_customer THEN :customer END END LIMIT 1
    ) c ON true
    UNION
    SELECT coalesce(r.other_customer, r.name), r.kind, said.source, said.text, c.kind, c.born_on::text, c.country,
        NULL, r.other_customer, r.customer, r.share, false
    FROM related r
    LEFT JOIN LATERAL (SELECT * FROM customers_at(:position) WHERE id = r.other_customer LIMIT 1) c ON true,
    LATERAL (
        VALUES ('record', coalesce(c.name, r.name, r.other_customer)), ('record', r.name), ('number', c.tax_id)
    ) said (source, text)
    WHERE said.text IS NOT NULL
    ORDER BY is_dealing, id, role, source DESC, name, account, related_to, share, kind, born_on, country
    """,
    _SUBJECT | {"customer": "text", "has_customer": "boolean"},
    Party,
)

PAYMENTS = Query(
    "screened_payments",
    "The payments with a party that matches a watchlist, or that bear a name that does",
    f"""
    WITH {_dealing(_EACH_PAYMENT)}
    SELECT d.id, occurred_at, amount, currency, other AS account, own AS own_account, said.texts,
        (SELECT l.loaded_at FROM cases_transaction first JOIN cases_load l ON l.id = first.load_id
            WHERE first.id = d.id AND first.version = 1) AS stored_at
    FROM dealing d, LATERAL (
        SELECT ARRAY(
            SELECT text FROM unnest(
                ARRAY[own_name, other_name, conductor, from_institution, to_institution] || descriptions
                || string_to_array(other_parties, '|')) text
            WHERE text = ANY (:texts)) AS texts
    ) said
    WHERE other = ANY (:others) OR cardinality(said.texts) > 0
    ORDER BY occurred_at, d.id
    """,
    _SUBJECT | {"others": "text[]", "texts": "text[]"},
    Payment,
)
