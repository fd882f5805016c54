"""The lists that a new installation starts with. An institution checks them against its own law and risk."""

from datetime import date
from decimal import Decimal

from babel import Locale

# Cash at or above these is reported where the law says so; elsewhere they are about ten thousand US dollars.
CASH_THRESHOLDS = {
    currency: Decimal(amount)
    for amount, currencies in {
        10_000: "USD EUR GBP CAD AUD NZD",
        15_000: "CHF",
        20_000: "SGD",
        50_000: "CNY BRL ZAR ILS PLN",
        55_000: "AED",
        60_000: "SAR",
        100_000: "SEK NOK DKK",
        120_000: "HKD",
        150_000: "MXN",
        500_000: "PHP",
        1_000_000: "INR RUB",
        2_000_000: "JPY",
        10_000_000: "KRW",
    }.items()
    for currency in currencies.split()
}
DOLLAR_COINS = ("USDT", "USDC", "DAI")
# About ten thousand US dollars, in currencies for which the policy starts with no threshold. It tells small from large.
TEN_THOUSAND_DOLLARS = {
    currency: amount
    for amount, currencies in {
        3_500: "KWD BHD OMR",
        10_000: " ".join(DOLLAR_COINS),
        18_000: "BGN",
        40_000: "QAR PEN MYR RON",
        240_000: "CZK",
        330_000: "THB TWD",
        420_000: "TRY UAH",
        500_000: "EGP",
        1_300_000: "KES ISK BDT",
        3_000_000: "PKR HUF",
        9_000_000: "CLP",
        15_000_000: "NGN",
        40_000_000: "COP",
        160_000_000: "IDR",
        250_000_000: "VND",
    }.items()
    for currency in currencies.split()
}


def multiples_of_cash_threshold(times: int) -> dict[str, Decimal]:
    thresholds = CASH_THRESHOLDS | dict.fromkeys(DOLLAR_COINS, CASH_THRESHOLDS["USD"])
    return {currency: amount * times for currency, amount in thresholds.items()}


# Categories whose goods turn back into money most easily weigh most.
CATEGORIES = {
    "4829": (0.8, "money transfers"),
    "6051": (0.9, "quasi-cash or crypto"),
    "6050": (0.8, "quasi-cash"),
    "6540": (0.9, "stored value or gift cards"),
    "6211": (0.5, "securities"),
    "7995": (0.8, "betting"),
    "7801": (0.8, "online gambling"),
    "5933": (0.7, "pawned goods"),
    "5944": (0.7, "jewellery"),
    "5094": (0.7, "precious stones or metals"),
    "5732": (0.6, "electronics"),
    "5045": (0.5, "computers"),
    "5734": (0.4, "software"),
    "5815": (0.4, "digital media"),
    "5816": (0.5, "digital games"),
    "5817": (0.4, "apps"),
    "5818": (0.4, "digital goods"),
    "5947": (0.5, "gifts"),
    "5967": (0.7, "inbound teleservices"),
    "7273": (0.5, "dating services"),
    "4814": (0.3, "telecommunications or top-ups"),
    "6011": (0.3, "cash from a machine"),
}
CRYPTO_CATEGORY = "6051"
CATEGORY_WEIGHTS = {code: weight for code, (weight, _) in CATEGORIES.items()}


def category_name(code: str) -> str:
    return f"{CATEGORIES[code][1]} (category {code})" if code in CATEGORIES else f"merchant category {code}"


FATF_LISTS_AS_OF = date(2026, 10, 30)
FATF_CALL_FOR_ACTION = ("IR", "KP", "MM")
FATF_INCREASED_MONITORING = tuple("AO BA BO CM HT IQ KE KW LA LB NP PG SS SY VE VG VN YE".split())  # noqa: SIM905

EMBARGOES_AS_OF = date(2025, 7, 1)
EMBARGOED = ("CU", "IR", "KP")
SYRIA_EMBARGO_ENDED = date(2025, 6, 30)


def listed(words: str) -> tuple[str, ...]:
    return tuple(word.strip() for word in words.split(","))


BUSINESS_WORDS = listed(
    "llc, inc, ltd, limited, corp, corporation, co, company, plc, gmbh, sa, lp, llp, pllc, pc, group, holdings, trust, "
    "bank, credit union, services, service, partners, associates, enterprises, industries, supply, trading, market, "
    "store, shop, center, centre, church, club, fund, foundation, association, department, city, county, state, "
    "properties, management, solutions, systems, international, global, capital, financial, exchange, sons, "
    "coin, crypto, markets, card, credit, express, union, investments, securities, consulting, logistics, "
    "distributors, equipment, utilities, "
    "energy, electric, water, wireless, pharmacy, restaurant, hotel, airlines"
)
LIFE_EVENT_WORDS = listed(
    "title, abstract, settlement, escrow, closing, mortgage, realty, real estate, estate, law, attorneys, "
    "legal, motors, motor, auto, "
    "automotive, toyota, ford, honda, chevrolet, subaru, nissan, dealership, university, college, academy, school, "
    "tuition, bursar, treasury, treas, irs, tax, revenue, insurance, life, mutual, annuity, retirement, pension, "
    "hospital, medical, clinic, dental, health, care, senior, assisted living, funeral, roofing, construction, "
    "builders, remodeling, plumbing, heating, contracting, contractors, travel, cruises, resort, villa, wedding, "
    "catering, apartments, property, properties, loan, lending, equipment, machinery"
)


def is_country(code: str) -> bool:
    return code.isalpha() and code in Locale("en").territories
