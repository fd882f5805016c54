"""The introduction, and who the customer is."""

from collections.abc import Collection, Iterator, Sequence

from django.utils import timezone

from cases.typologies import Typology
from sar.drafting.writer.chronology import PAUSE
from sar.drafting.writer.earlier import earlier_lines
from sar.drafting.writer.groups import Group, Move
from sar.drafting.writer.phrases import Phrases, country, line
from sar.reports import events
from sar.reports.content import Line
from sentry_site.presentation.wording import listed, money, plural

PROFILE = "From the customer's profile."
MOST_ACCOUNTS, MOST_OVERVIEWS = 6, 3
SUSPICIONS = {
    Typology.ACCOUNT_TAKEOVER: "account takeover fraud",
    Typology.CARD_FRAUD: "card fraud",
    Typology.SYNTHETIC_IDENTITY: "synthetic identity fraud",
    Typology.STRUCTURING: "structuring",
    Typology.COLLECTION: "funnel account activity",
    Typology.ROUND_TRIP: "round-trip transactions",
    Typology.LAYERING: "layering",
    Typology.MULE: "money mule activity",
    Typology.RAPID_MOVEMENT: "rapid movement of funds",
    Typology.TERRORIST_FINANCING: "terrorist financing",
    Typology.TRADE_BASED: "trade-based money laundering",
}


def suspicion(say: Phrases, typologies: Collection[Typology]) -> str:
    """What is suspected, in the key terms that FinCEN searches for."""
    names = dict(SUSPICIONS)
    if all(move.incoming for move in say.reported):
        names[Typology.COLLECTION] = "collection account activity"
    return listed([names[typology] for typology in typologies if typology in names])


def introduction(say: Phrases, classified: events.Classified) -> Iterator[Line]:
    analysis, scope, alert = say.analysis, say.analysis.scope, say.analysis.opened.alert
    filer = (not say.plain and (scope.institution or analysis.profile.institution)) or "The institution"
    involved = list(dict.fromkeys(move.account for move in say.reported)) or [alert.account]
    accounts = f"account{'s' * (len(involved) > 1)} {listed(involved)}"
    holder = f", held by {analysis.profile.name}" if analysis.profile.name and not say.plain else ""
    suspected = suspicion(say, classified.typologies)
    listings = [*_watchlists(say), *_jurisdictions(say, classified, also=bool(suspected))]
    if listings and not suspected:
        text = f"{filer} is filing this report on {accounts}{holder}."
    else:
        view = f"appears consistent with {suspected}" if suspected else "appears unusual"
        text = f"{filer} is filing this report because activity in {accounts}{holder}{holder and ','} {view}."
    yield line(text, "The reason for the report, from the compliance specialist's typologies.")
    yield from listings
    for group in overview(say):
        say.summed.append(group.moves)
        text = f"{say.summary(group, identify=True)}."
        yield line(text, "The reported transactions in sum, with any others that fit the words.")
    assert scope.period
    first, last = map(say.date, scope.period)
    comma = "" if scope.day_first else ","
    named = "a monitoring alert" if say.plain else f"monitoring alert {alert.id}"
    raised = say.date(timezone.localdate(alert.raised_at))
    covered = first if first == last else f"{first}{comma} through {last}"
    yield line(f"The review followed {named}, raised on {raised}, and covered {covered}.", "From the alert.")
    yield from earlier_lines(scope, analysis.opened)


def _watchlists(say: Phrases) -> Iterator[Line]:
    for match in say.analysis.scope.watchlist_matches or ():
        text = f"Screening matched the {match.role} “{match.name}” to “{match.listed_as}” on the {match.citation}."
        yield line(text, "A match of names that no reviewer has cleared. It does not establish identity.")
    for flag in say.analysis.sanctions_flags:
        yield _flag(flag)


def _flag(flag: str) -> Line:
    return line(f"The customer's file carries the KYC flag {flag.replace('_', ' ')}.", PROFILE)


def _jurisdictions(say: Phrases, classified: events.Classified, *, also: bool) -> Iterator[Line]:
    if Typology.HIGH_RISK_JURISDICTION not in classified.typologies:
        return
    for code in say.analysis.scope.high_risk_countries or ():
        if moves := [move for move in say.reported if move.country == code]:
            done = [move for move in moves if not move.declined]
            what = f"{'' if done else 'declined '}transaction"
            what = f"{what}s" if len(done or moves) > 1 else f"a {what}"
            text = f"{say.account} {'also ' * also}had {what} with {country(code)}, a high-risk jurisdiction."
            yield line(text, "From the policy's lists.")
            also = True


def overview(say: Phrases) -> Iterator[Group]:
    """The reported moves in as few groups as will cover just them."""
    legs = say.books.legs([move for move in say.reported if move.party not in say.analysis.accounts])
    # Where the body has only a sentence for each leg, this would say the same twice.
    spread = [leg for leg in legs if leg[0].day != leg[-1].day or not say.books.is_probe(leg[0])]
    if any(len(leg) > 1 and (len(leg) > 4 or leg[-1].day - leg[0].day > PAUSE) for leg in spread):
        for moves in legs:
            yield from _covering(say, moves)


def _covering(say: Phrases, moves: Sequence[Move]) -> list[Group]:
    options = []
    for key in (lambda move: move.row.channel, lambda move: None, lambda move: move.party):
        parts: dict[str | None, list[Move]] = {}
        for move in moves:
            parts.setdefault(key(move), []).append(move)
        if len(parts) <= MOST_OVERVIEWS:
            options.append([say.books.group(part) for part in parts.values()])
    return min(
        options,
        key=lambda groups: (sum(len(one.moves) for one in groups), any(one.qualified for one in groups), len(groups)),
    )


def customer(say: Phrases, classified: events.Classified) -> Iterator[Line]:
    analysis, profile = say.analysis, say.analysis.profile
    note, business = PROFILE, profile.kind == "business"
    name = (not say.plain and profile.name) or "the account holder"
    region = " ".join(filter(None, [profile.region, profile.postcode]))
    abroad = country(profile.country) if profile.country not in (None, analysis.institution.country) else None
    # A victim's particulars have no place in the filing.
    if classified.filing.subjects:
        address = ", ".join(filter(None, [profile.address, profile.city, region, abroad]))
        address = (profile.address or profile.city or "") if say.plain else address
        home = f"{'is located' if business else 'resides'} {'at' if profile.address else 'in'} {address}"
        born = f"born on {say.date(profile.born_on)}" if profile.born_on else ""
        if profile.address or profile.city:
            yield line(f"{name}{f', {born},' if born else ''} {home}.", note)
        elif born:
            yield line(f"{name} was {born}.", note)
        declared = []
        if profile.occupation:
            declared.append(f"the {'line of business' if business else 'occupation'} on file is {profile.occupation}")
        if profile.expected_monthly_volume and (currency := say.books.currency):
            declared.append(f"the expected monthly volume is {money(profile.expected_monthly_volume, currency)}")
        if declared:
            yield line(f"{', and '.join(declared)}.", note)
        if profile.kyc_status not in (None, "verified"):
            yield line(f"The customer's KYC status is {profile.kyc_status}.", note)
        yield from (_flag(flag) for flag in analysis.kyc_flags if flag not in analysis.sanctions_flags)
    if say.several_accounts:
        yield line(f"The customer holds {plural(len(analysis.accounts), 'account')}.", "From the customer's accounts.")
    for number, account in list(analysis.accounts.items())[:MOST_ACCOUNTS]:
        if account.opened_at:
            kind = f"{account.account_kind} " if account.account_kind and not say.plain else ""
            text = f"{kind}account {number} was opened on {say.date(timezone.localdate(account.opened_at))}."
            yield line(text, "From the account's record.")
