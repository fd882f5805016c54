"""Stage 2, the compliance specialist: the typologies, their FinCEN codes, the subject and the guidance."""

import re
from collections.abc import Collection, Mapping, Sequence
from datetime import timedelta

from msgspec.structs import replace
from nameparser import parse

from cases.typologies import AGAINST_THE_CUSTOMER, Typology
from sar.drafting.analyst import Analysis, Row
from sar.knowledge.documents import pick_guidance
from sar.reports import events
from sar.reports.content import Filing, Pattern, Subject

# FinCEN has no code for several typologies, so these are the nearest. Others follow from the rows: see `codes_for`.
CODES_OF = {
    Typology.ACCOUNT_TAKEOVER: (920,),
    Typology.CARD_FRAUD: (305,),
    Typology.SYNTHETIC_IDENTITY: (4999,),
    Typology.STRUCTURING: (114,),
    Typology.COLLECTION: (821,),
    Typology.ROUND_TRIP: (807, 925),
    Typology.LAYERING: (807, 925),
    Typology.MULE: (809, 821),
    Typology.RAPID_MOVEMENT: (925,),
    Typology.HIGH_RISK_JURISDICTION: (928,),
    Typology.TERRORIST_FINANCING: (701,),
    Typology.TRADE_BASED: (823,),
}
# The parser sets aside other signs, and a filed name must lose nothing.
PERSONAL_NAME = re.compile(r"[\w\s.,'’-]+")
UNCLASSIFIED = 9999
OTHER_TEXT = {4999: "Synthetic identity", UNCLASSIFIED: "Activity referred by transaction monitoring"}
LAUNDERING = {
    *(Typology.STRUCTURING, Typology.ROUND_TRIP, Typology.LAYERING),
    *(Typology.RAPID_MOVEMENT, Typology.COLLECTION, Typology.MULE),
}
TWO_SIDED = {Typology.RAPID_MOVEMENT, Typology.ROUND_TRIP, Typology.MULE}
FRAUDS = {*AGAINST_THE_CUSTOMER, Typology.SYNTHETIC_IDENTITY}


def classify(
    analysis: Analysis, chosen: Collection[Typology] | None = None, picked: Mapping[str, bool] | None = None
) -> events.Classified:
    """`chosen` overrules what was found. It narrows the rows to those patterns, and invents none.

    `picked` holds the transactions that an officer put in or took out.
    """
    picked = picked or {}
    patterns = [one for one in analysis.result.patterns if _survives(one, picked, analysis)]
    wanted = {pattern.typology for pattern in patterns} if chosen is None else chosen
    typologies = tuple(typology for typology in Typology if typology in wanted)
    relevant = [pattern for pattern in patterns if pattern.typology in wanted] or patterns
    ids = {row for pattern in relevant for row in pattern.transactions}.union(analysis.result.watchlisted)
    ids = ids or {row.id for row in _rows_around_alert(analysis)}
    rows = [row for row in analysis.rows if picked.get(row.id, row.id in ids)]
    codes = codes_for(typologies, rows, analysis) if analysis.institution.files_with_fincen else ()
    # Whoever made a card payment that nothing explains, it may well not have been the cardholder.
    maybe_victim = not typologies and not analysis.listed and bool(rows) and all(row.channel == "card" for row in rows)
    subjects = () if maybe_victim or AGAINST_THE_CUSTOMER & set(typologies) else (_subject(analysis),)
    other = OTHER_TEXT | ({UNCLASSIFIED: "Sanctions or watchlist match"} if analysis.listed else {})
    return events.Classified(
        typologies=typologies,
        transactions=tuple(row.id for row in rows),
        filing=Filing(
            detected_on=analysis.opened.detected_on,
            subjects=subjects,
            codes=codes,
            other={code: text for code, text in other.items() if code in codes},
            attach_transactions=bool(rows),
        ),
        guidance=tuple(pick_guidance(typologies, analysis.institution.country)),
        due_on=analysis.opened.due_on,
    )


def _survives(pattern: Pattern, picked: Mapping[str, bool], analysis: Analysis) -> bool:
    """Whether enough of it is still reported. Money cannot pass through, or come back, on one side alone."""
    kept = [row for row in pattern.transactions if picked.get(row, True)]
    if len(kept) == len(pattern.transactions):
        return True
    sides = {analysis.by_id[row].to_account in analysis.accounts for row in kept}
    return len(sides) >= (2 if pattern.typology in TWO_SIDED else 1)


def codes_for(typologies: Collection[Typology], rows: Sequence[Row], analysis: Analysis) -> tuple[int, ...]:
    codes = {code for typology in typologies for code in CODES_OF[typology]}
    channels = {row.channel for row in rows}
    cash_accounts = {row.to_account or row.from_account for row in rows if row.channel == "cash"}
    takeover = Typology.ACCOUNT_TAKEOVER in typologies
    conditional = {
        805: LAUNDERING & {*typologies} and channels & {"wire", "ach", "p2p"},
        807: Typology.STRUCTURING in typologies and len(cash_accounts) > 1,
        824: Typology.COLLECTION in typologies and any(row.from_account in analysis.accounts for row in rows),
        812: FRAUDS.isdisjoint(typologies) and channels - {"card"} and analysis.result.above_profile,
        UNCLASSIFIED: analysis.listed,
        312: takeover and "wire" in channels,
        320: takeover and "ach" in channels,
        409: Typology.SYNTHETIC_IDENTITY in typologies and analysis.profile.kyc_status == "failed",
    }
    return tuple(sorted(codes | {code for code, applies in conditional.items() if applies})) or (UNCLASSIFIED,)


def _rows_around_alert(analysis: Analysis) -> list[Row]:
    """With no pattern: the alert's transaction and others with that party, or else the weeks under review."""
    alert, own = analysis.opened.alert, analysis.accounts
    start = alert.raised_at - timedelta(days=analysis.policy.detection.review_days)
    recent = [row for row in analysis.rows if row.occurred_at >= start] or analysis.rows
    if alerted := analysis.by_id.get(alert.transaction or ""):
        parties = {alerted.from_account, alerted.to_account} - {*own, None}
        return [
            row
            for row in analysis.rows
            if row is alerted or (row.occurred_at >= start and parties & {row.from_account, row.to_account})
        ]
    return [row for row in recent if row.channel != "card"] or recent


def _subject(analysis: Analysis) -> Subject:
    profile = analysis.profile
    entity = profile.kind == "business"
    return replace(
        named(profile.name or "", entity=entity),
        born_on=profile.born_on,
        tax_id=profile.tax_id or "",
        address=profile.address or "",
        city=profile.city or "",
        region=profile.region or "",
        postcode=profile.postcode or "",
        country=profile.country or "",
        occupation=profile.occupation or "",
        customer=True,
        accounts=analysis.scope.accounts,
    )


def named(name: str, *, entity: bool) -> Subject:
    """The ledger has one field for a name and the form has four. The officer can correct the split."""
    parts = parse(name)
    if entity or not parts.family or not PERSONAL_NAME.fullmatch(name):
        return Subject(entity=entity, last_name=name)
    # FinCEN takes no full stop after an initial or a suffix.
    first, middle, suffix = (part.replace(".", "") for part in (parts.given, parts.middle, parts.suffix))
    return Subject(last_name=parts.family, first_name=first, middle_name=middle, suffix=suffix)
