"""The institution's own customers: their profiles, accounts and identifiers."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from evaluation.bank.scene import Scene
from evaluation.bank.world import Account, Row, stamp

_OCCUPATIONS = (
    *("Nurse", "Teacher", "Electrician", "Software developer", "Sales associate", "Accountant", "Driver"),
    *("Chef", "Office administrator", "Warehouse worker", "Pharmacist", "Designer", "Mechanic"),
)
_INDUSTRIES = ("Consulting", "Wholesale", "Construction", "Freight", "Marketing", "Import and export", "IT services")
_HARMLESS_FLAGS = ("address_changed", "id_renewal_due", "periodic_review_due")


@dataclass(frozen=True)
class Home:
    street: str
    city: str
    region: str
    postcode: str
    ip: str


@dataclass
class Customer:
    id: str
    surname: str
    home: Home
    income: float
    opened: datetime
    # The ledger reaches back only this far, however old the account is.
    since: datetime
    identifiers: dict[str, str]
    accounts: list[Account] = field(default_factory=list)
    friends: list[Account] = field(default_factory=list)
    shops: list[Account] = field(default_factory=list)
    employer: Account | None = None

    @property
    def account(self) -> Account:
        return self.accounts[0]


def new_home(s: Scene) -> Home:
    if s.market.country == "US":
        region = s.faker.state_abbr(include_territories=False, include_freely_associated_states=False)
        postcode = s.faker.zipcode_in_state(region)
    else:
        region = s.faker.province_abbr() if s.market.country == "CA" else ""
        postcode = s.faker.postcode()
    return Home(" ".join(s.faker.street_address().split()), s.faker.city(), region, postcode, s.world.ip())


def person(
    s: Scene,
    *,
    income: float = 0,
    age_days: float = 0,
    occupation: str = "",
    kyc: str = "verified",
    flags: str = "",
    relative: Customer | None = None,
    shares: dict[str, str] | None = None,
) -> Customer:
    """A private customer. A relative lends the surname and home; `shares` replaces identifiers by kind."""
    surname = relative.surname if relative else s.faker.last_name()
    home = relative.home if relative else new_home(s)
    customer = _enrol(s, surname, home, income or s.about(4300, 0.4), age_days, "checking", shares or {})
    years = {"Student": (19, 25), "Retired": (67, 88)}.get(occupation, (24, 64))
    profile = {
        "name": f"{s.faker.first_name()} {surname}",
        "kind": "person",
        "born_on": s.ago(days=365.25 * s.rng.uniform(*years)).date().isoformat(),
        "occupation": occupation or (s.rng.choice(_OCCUPATIONS) if s.knows_customers else ""),
    }
    _file_profile(s, customer, profile, kyc, flags, declares=s.chance(0.75))
    return customer


def business(s: Scene, *, revenue: float = 0, age_days: float = 0, industry: str = "", sign: str = "") -> Customer:
    name = s.world.firm_name(s.market, sign)
    customer = _enrol(s, name, new_home(s), revenue or s.about(45_000, 0.5), age_days, "business", {})
    suffix = {"US": "LLC", "DE": "GmbH"}.get(s.market.country, "Ltd")
    profile = {"name": f"{name} {suffix}", "kind": "business", "occupation": industry or s.rng.choice(_INDUSTRIES)}
    _file_profile(s, customer, profile, "verified", "", declares=s.chance(0.9))
    return customer


def open_account(s: Scene, customer: Customer, kind: str) -> Account:
    account = Account(s.world.account_number(), s.market.country)
    row = {"id": account.id, "customer": customer.id, "kind": kind, "country": account.country}
    if customer.opened == customer.since or s.chance(0.9):
        row["opened_at"] = stamp(customer.opened)
    s.world.tables["accounts"].append(row)
    customer.accounts.append(account)
    for identifier, value in customer.identifiers.items():
        s.link(account, identifier, value, customer.since)
    return account


def _enrol(
    s: Scene, surname: str, home: Home, income: float, age_days: float, kind: str, shares: dict[str, str]
) -> Customer:
    opened = s.ago(days=age_days or s.rng.uniform(300, 4000))
    since = max(opened, s.ago(days=s.history_days))
    identifiers = {"device": s.world.device(), "ip": home.ip}
    optional = {
        "phone": s.world.phone(),
        "email": s.world.email(),
        "address": f"{home.street}, {home.city}",
        "card": f"tok-{s.rng.getrandbits(40):010x}",
    }
    identifiers |= {name: value for name, value in optional.items() if s.chance(0.8)}
    customer = Customer(s.world.new_id("C"), surname, home, income, opened, since, identifiers | shares)
    open_account(s, customer, kind)
    if s.chance(0.4):
        s.link(customer.account, "ip", s.rng.choice(s.world.carrier_ips), since + (s.at - since) * s.rng.random())
    if s.chance(0.3) and s.at - since > timedelta(days=60):
        s.link(customer.account, "device", s.world.device(), since + (s.at - since) * s.rng.uniform(0, 0.7))
    return customer


def _file_profile(s: Scene, customer: Customer, profile: Row, kyc: str, flags: str, *, declares: bool) -> None:
    home = customer.home
    volume = round(customer.income * s.rng.uniform(1.0, 2.2), -2) * s.market.price_level
    s.world.tables["customers"].append(
        {
            "id": customer.id,
            **profile,
            # No Social Security number, taxpayer number or employer number starts with 000.
            "tax_id": f"000{s.rng.randrange(10_001, 10**6):06d}",
            "address": home.street,
            "city": home.city,
            "region": home.region,
            "postcode": home.postcode,
            "country": s.market.country,
            "expected_monthly_volume": f"{volume:.2f}" if declares and s.knows_customers else "",
            "kyc_status": kyc if kyc != "verified" or s.knows_customers else "",
            "kyc_flags": flags or (s.rng.choice(_HARMLESS_FLAGS) if s.chance(0.03) else ""),
        }
    )
