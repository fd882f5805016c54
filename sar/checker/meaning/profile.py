"""Reads the parts of a sentence that name no transaction: who the subject is, and what the report's record holds."""

from dataclasses import dataclass, field
from decimal import Decimal
from itertools import pairwise

from sar.checker.meaning.conditions import spans_of
from sar.checker.meaning.outsiders import about_others
from sar.checker.proof.claims import Claim
from sar.checker.proof.facts import NOTHING, Fact
from sar.checker.subject import Subject
from sar.checker.words.quantities import Quantity
from sar.checker.words.tokens import K, NotUnderstood, Token, first, of_kind

PLACES = ("address", "city", "region", "postcode")
# Verbs of the record, which lean on a noun for their meaning.
LIGHT = ("holds", "raised", "filed", "covers")
DATED = {"born": "born_on", "opened": "opened_at", "alert": "alert_date", "earlier": "earlier_report_date"}
LEANS_ON = {"raised": "alert", "filed": "earlier"}
FACT_PREPOSITIONS = {None, "as", "of", "at", "in", "with", "under", "from"}


@dataclass
class ProfileReader:
    """Pairs each value with the field that names it. A value or a field left over is not understood."""

    subject: Subject
    tokens: list[Token]
    used: set[Token] = field(default_factory=set)

    def read(self) -> list[tuple[Claim, list[Token]]]:
        tokens = self.tokens
        if any(token.kind is K.PARTY and not token.has("numbered") for token in tokens) or not self._about_subject():
            return [(about_others(tokens, self.subject), tokens)]
        if first(tokens, K.NEG):
            return [(self._denial(), tokens)]
        self._require_subject()
        stated: list[tuple[Claim, list[Token]]] = [(fact, [token]) for token in tokens for fact in self._facts(token)]
        stated += [
            (fact, [token])
            for token in of_kind(tokens, K.FIELD)
            if token not in self.used
            for fact in self._alone(token)
        ]
        if not stated and not any(token.asides for token in tokens):
            raise NotUnderstood("Nothing here can be checked", *tokens)
        return stated

    def _require_subject(self) -> None:
        """An address or an occupation on file is the customer's, and never the bank's or an account's."""
        words = [token for token in self.tokens if token.kind is not K.LINK and not token.isa(K.VERB, "be")]
        for owner, detail in pairwise(words):
            personal = detail.isa(K.FIELD, "address", "born", "occupation") or detail.isa(K.FACT, "occupation", "age")
            if personal and not owner.prep and (owner.kind is K.BANK or owner.has("bank", "account")):
                raise NotUnderstood("This is on file only for the customer", owner, detail)
            acts = detail.isa(K.FIELD, "filed") or detail.word in ("raised", "confirmed", "verified", "proved")
            if owner.isa(K.SELF, "person") and not owner.prep and acts:
                raise NotUnderstood("The record does not say that the customer did this", owner, detail)

    def _about_subject(self) -> bool:
        outside = (
            first(self.tokens, K.PARTY)
            or first(self.tokens, K.UNIT, "country", "party")
            or first(self.tokens, K.FIELD, "listed")
        )
        return not outside or bool(first(self.tokens, K.SELF, "person")) or outside.has("stranger")

    def _denial(self) -> Claim:
        content = [
            t
            for t in self.tokens
            if t.kind not in (K.LINK, K.SOURCE, K.SELF, K.NEG) and not t.has("be", "have", "report", "filed", "own")
        ]
        if len(content) == 1 == len(of_kind(self.tokens, K.NEG)) and content[0].isa(K.FIELD, "flags", "earlier"):
            return Fact("kyc_flags", NOTHING) if content[0].has("flags") else Fact("earlier_reports", 0)
        raise NotUnderstood("It is not clear what is denied", *self.tokens)

    def _field(self, value: Token, *names: str) -> Token | None:
        """The field just before the value, or else just after it, if it is one of `names`."""
        fields = [token for token in of_kind(self.tokens, K.FIELD) if not token.has(*LIGHT)]
        before = [token for token in fields if token.start < value.start][-1:]
        after = [token for token in fields if token.start > value.start][:1]
        if before and before[0] not in self.used:
            after = []
        found = first(before + after, K.FIELD, *names)
        self.used.update(filter(None, [found]))
        return found

    def _accounts(self, near: Token) -> frozenset[str] | None:
        """The accounts that a date is said of. None leaves it open which."""
        accounts = [token for token in self.tokens if token.has("account")]
        accounts = [account for account in accounts if account.has("numbered")] or accounts
        if not accounts:
            return None
        account = ([account for account in accounts if account.start < near.start][-1:] or accounts)[0]
        kinds = {fact.stated for fact in account.asides if fact.field == "account_kind"}
        rows = self.subject.accounts.values()
        if isinstance(account.value, frozenset) or not (kinds or account.has("many", "several")):
            return account.value if account.kind is K.SELF else None
        return frozenset(row.account for row in rows if not kinds or (row.account_kind or "").lower() in kinds) or None

    def _facts(self, token: Token) -> list[Fact]:
        facts: list[Fact] | None = None
        match token.kind:
            case K.PRONOUN if first(self.tokens, K.FIELD, "raised") and not first(self.tokens, K.SOURCE):
                # An alert names an account, and not the payment that set it off.
                facts = None
            case K.SOURCE if not self._is_cited(token):
                facts = None
            case K.LINK | K.FIELD | K.SOURCE | K.PRONOUN:
                facts = [] if token.prep not in ("from", "to", "into", "against") else None
            case K.VERB:
                facts = [] if token.has("be", "have", "report") and not token.has("assessed") else None
            case K.SELF if token.prep not in ("from", "into", "with") and token.det != "another":
                facts = [Fact("account", account) for account in sorted(token.value)] if token.has("numbered") else []
            case K.PARTY:
                facts = [Fact("account", named.name.removeprefix("account ")) for named in token.value]
            case K.UNIT if (
                token.has("account")
                and not token.has("in", "out", "foreign", "domestic", "high_risk")
                and token.word in ("account", "accounts", "")
                and not (token.has("kinded") and token.has("many"))
            ):
                facts = (
                    [Fact("accounts", token.value)]
                    if token.has("counted")
                    else [Fact("accounts", Quantity(Decimal(1 + token.has("many")), "ge"))]
                )
            case K.BANK if self._is_own_bank(token):
                facts = [Fact("institution", token.value[0].name)]
            case K.PERIOD:
                facts = self._date(token)
            case K.MONEY if token.prep in (None, "of", "at", "as") and (
                name := self._field(token, "expected", "threshold")
            ):
                facts = (
                    [Fact(name.value, token.value)] if not token.has("several", "each", "total", "average") else None
                )
            case K.MEASURE if token.has("monthly", "value") and first(self.tokens, K.FIELD, "expected"):
                facts = []
            case K.COUNTRY if len(token.value) == 1 and self._is_located(token):
                of_account = first(self.tokens, K.BANK) or (
                    first(self.tokens, K.SELF, "account") and not first(self.tokens, K.FACT)
                )
                facts = [Fact("account_country" if of_account else "country", token.value[0])]
            case K.NUMBER:
                facts = self._number(token)
            case K.ID if self._field(token, "tax_id"):
                facts = [Fact("tax_id", token.value)]
            case K.ID if self._field(token, "reference", "alert", "earlier"):
                facts = [Fact("reference", token.value)]
            case K.FACT if token.prep in FACT_PREPOSITIONS or (
                token.prep == "for" and first(self.tokens, K.LINK, "assessed")
            ):
                facts = self._literal(token)
            case K.NOUN if token.word == "individual" and token.det == "a" and self._is_description(token):
                facts = [Fact("kind", "person")]
        if facts is None:
            raise NotUnderstood("These words could not be tied to the record", token)
        return facts

    def _is_cited(self, source: Token) -> bool:
        """Records may show a fact. That the customer "has a record" or "is under investigation" is another fact."""
        at = self.tokens.index(source)
        last = next(iter(self.tokens[at - 1 : at]), source.but(kind=K.LINK))
        if source.prep:
            whose = source.prep == "of" and (source.has("report", "bank") or last.kind is K.FIELD)
            return not source.has("people") and (whose or source.prep in ("according", "in", "on", "by", "with", "at"))
        speaks = any(token.kind in (K.VERB, K.FIELD, K.SELF, K.PERIOD, K.LINK) for token in self.tokens[at + 1 :][:1])
        return speaks and last.kind is not K.VERB

    def _is_own_bank(self, bank: Token) -> bool:
        """The subject banks "at" or "with" it. They do not own it or work there."""
        last = next((t for t in reversed(self.tokens[: self.tokens.index(bank)]) if t.kind is not K.LINK), None)
        placed = bank.prep in ("at", "with", "of", "in") or (
            not bank.prep and (not last or last.word.startswith("bank") or last.has("be", "account"))
        )
        return placed and not bank.has("list") and not (last and last.has("occupation", "address"))

    def _date(self, period: Token) -> list[Fact] | None:
        if len(period.value) != 1 or (period.has("lasting") and period.prep != "since"):
            return None
        if period.has("review") and not first(self.tokens[self.tokens.index(period) :], K.PERIOD, "range"):
            return []
        earlier = [token for token in of_kind(self.tokens, K.FIELD) if token.start < period.start]
        if earlier and earlier[-1].has("covers") and first(self.tokens, K.SOURCE):
            return [Fact("review_period", period.value[0])]
        leaned_on = earlier and LEANS_ON.get(earlier[-1].value)
        if name := first(self.tokens, K.FIELD, leaned_on) if leaned_on else self._field(period, *DATED):
            self.used.add(name)
            span = period.value[0] if period.prep in ("since", "to") else spans_of(period)[0]
            if name.word == "became":
                return (
                    [Fact("customer_since", span)]
                    if any(t.has("person") and t.det == "a" for t in self.tokens)
                    else None
                )
            return [Fact(DATED[name.value], span, self._accounts(period) if name.has("opened") else None)]
        if period.prep == "since" and (
            first(self.tokens, K.FIELD, "holds")
            or any(t.has("person") and t.det == "a" for t in self.tokens)
            or (any(t.word == "been" for t in self.tokens) and not first(self.tokens, K.FACT))
        ):
            accounts = (
                self._accounts(period) if not any(t.has("person") and t.det == "a" for t in self.tokens) else None
            )
            return [Fact("opened_at" if accounts else "customer_since", period.value[0], accounts)]
        reviewed = first(self.tokens, K.PERIOD, "review") or (
            first(self.tokens, K.FIELD, "covers") and first(self.tokens, K.SOURCE)
        )
        return [Fact("review_period", period.value[0])] if reviewed else None

    def _number(self, number: Token) -> list[Fact] | None:
        at = self.tokens.index(number)
        before = next((token for token in reversed(self.tokens[:at]) if token.kind is not K.LINK), None)
        if number.has("digits") and self._field(number, "code"):
            name = (
                first(self.tokens[at + 1 : at + 3], K.FACT, "code")
                if not first(self.tokens[at + 1 : at + 2], K.LINK, "and")
                else None
            )
            return None if name and int(number.word) not in name.value else [Fact("activity_code", int(number.word))]
        if number.has("digits") and before and before.isa(K.FACT, "region", "city"):
            return [Fact("postcode", number.word)]
        if first(self.tokens[at + 1 : at + 2], K.FIELD, "earlier"):
            return [Fact("earlier_reports", number.value)]
        return None

    def _is_located(self, place: Token) -> bool:
        before = next(
            (token for token in reversed(self.tokens[: self.tokens.index(place)]) if token.kind is not K.LINK), None
        )
        follows = before and (
            before.isa(K.FACT, *PLACES, "occupation", "business")
            or before.kind is K.BANK
            or (before.has("person") and place.prep == "of")
        )
        return bool(
            self._field(place, "address")
            or follows
            or (
                place.prep == ("at" if place.has("address") else "in")
                and first(self.tokens, K.VERB, "report")
                and first(self.tokens, K.SOURCE)
            )
            or (place.has("address") and place.prep == "at" and first(self.tokens, K.SOURCE))
        )

    def _is_description(self, token: Token) -> bool:
        """ "Is a barber" and ", a barber," describe the subject. "Has a barber" and "the customer's barber" do not."""
        verb = next(
            (
                t
                for t in reversed(self.tokens[: self.tokens.index(token)])
                if t.kind is K.VERB or t.isa(K.FIELD, *LIGHT, "opened")
            ),
            None,
        )
        account = first(self.tokens[:1], K.SELF, "account")
        return (
            not account
            and token.det != "the"
            and (
                token.prep == "as"
                or (
                    token.prep in (None, "for")
                    and (verb is None or verb.has("be") or self.tokens[self.tokens.index(token) - 1].kind is K.LINK)
                )
            )
        )

    def _literal(self, token: Token) -> list[Fact] | None:
        name = "stated" if token.has("stated") else next(iter(token.tags))
        if name in PLACES:
            return [Fact(name, token.value)] if self._is_located(token) else None
        if name == "occupation":
            return [Fact(name, token.value)] if self._field(token, name) or self._is_description(token) else None
        if name in ("person", "business"):
            after_trade = first(self.tokens[: self.tokens.index(token)][-1:], K.FACT, "occupation")
            return [Fact("kind", name)] if after_trade or self._is_description(token) else None
        if name == "reference":
            self._field(token, "reference", "alert", "earlier")
            return [Fact(name, token.value)]
        if name == "stated":
            return []
        column = {"kyc": "kyc_status", "flags": "kyc_flags", "code": "activity_code"}.get(name, name)
        return [Fact(column, token.word if name == "kyc" else token.value)] if self._field(token, name) else None

    def _alone(self, name: Token) -> list[Fact]:
        """A field with no value."""
        tokens = self.tokens
        account = any(token.has("account", "numbered") for token in tokens)
        if name.has("holds") and (
            (account and (first(tokens, K.SELF, "person") or first(tokens, K.PARTY) or first(tokens, K.SOURCE)))
            or first(tokens, K.BANK)
            or first(tokens, K.PERIOD)
            or (name.word.startswith("maintain") and first(tokens, K.FIELD, "address"))
        ):
            return (
                [Fact("account")]
                if account and not first(tokens, K.SELF, "numbered") and not first(tokens, K.PARTY)
                else []
            )
        if name.has("opened") and account and name.word == "opened":
            return []
        if name.word == "address" or name.has("tax_id"):
            return [Fact(name.value)]
        if name.has("earlier"):
            return [Fact("earlier_reports", Quantity(Decimal(1), "ge"))]
        if name.has("alert"):
            return [Fact("alert_date")]
        leans = {
            "raised": first(tokens, K.FIELD, "alert"),
            "filed": first(tokens, K.FIELD, "earlier"),
            "covers": first(tokens, K.PERIOD),
        }
        if leans.get(name.value) or any(
            other in self.used and other.value == name.value for other in of_kind(tokens, K.FIELD)
        ):
            return []
        raise NotUnderstood("No value is given for this", name)
