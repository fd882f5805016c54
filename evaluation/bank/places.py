"""Where the bank's customers live and what they spend on."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Market:
    country: str
    currency: str
    locale: str
    utc_offset: float
    share: float
    # Scenarios are written in dollar-sized figures. This is a price level, not an exchange rate, and is chosen
    # so that 10,000 falls on the local cash-reporting threshold where there is one.
    price_level: int = 1
    reports_cash: bool = True


MARKETS = (
    Market("US", "USD", "en_US", -6, 0.82),
    Market("CA", "CAD", "en_CA", -5, 0.04),
    Market("IN", "INR", "en_IN", 5.5, 0.04, price_level=100),
    Market("DE", "EUR", "de_DE", 1, 0.06, reports_cash=False),
    Market("GB", "GBP", "en_GB", 0, 0.04, reports_cash=False),
)

HOLIDAY_COUNTRIES = ("FR", "ES", "IT", "JP", "MX", "PT", "TH", "GR", "BR", "TR", "VN")
TRADING_COUNTRIES = ("CN", "NL", "KR", "VN", "MX", "HK", "SG", "AE", "TR")
FAMILY_COUNTRIES = ("MX", "PH", "NG", "VN", "GT", "PK", "KE", "HT", "LB", "PL")
FAR_COUNTRIES = ("RO", "NG", "VN", "BR", "RU", "ID", "NL", "UA", "TR")
OFFSHORE_COUNTRIES = ("VG", "KY", "PA", "CY", "AE", "HK", "SC", "BZ")
HIGH_RISK_COUNTRIES = ("MM", "IR", "SY", "YE", "VE", "HT")


@dataclass(frozen=True)
class Trade:
    """A kind of merchant: its category code, its signboard, a usual ticket, and its share of everyday spending."""

    mcc: str
    sign: str
    ticket: float
    share: float


GROCER = Trade("5411", "Market", 48, 30)
RESTAURANT = Trade("5812", "Kitchen", 36, 12)
TRANSIT = Trade("4111", "Transit", 3, 4)
STREAMING = Trade("4899", "Streaming", 14, 0.5)
GAMES = Trade("5816", "Games", 8, 1.5)
APPS = Trade("5817", "Apps", 5, 1)
CHARITY = Trade("8398", "Foundation", 20, 0.5)
ONLINE_SHOP = Trade("5999", "Online", 35, 7)
ELECTRONICS = Trade("5732", "Electronics", 130, 1)
JEWELLER = Trade("5944", "Jewelers", 160, 0.2)
GIFT_CARDS = Trade("6540", "Gift Cards", 50, 0.2)
FURNITURE = Trade("5712", "Furniture", 220, 0.3)
GARAGE = Trade("7538", "Auto Repair", 190, 0.5)
DENTIST = Trade("8021", "Dental", 140, 0.4)
AIRLINE = Trade("4511", "Air", 340, 0.2)
HOTEL = Trade("7011", "Hotel", 190, 0.3)
EXCHANGE = Trade("6051", "Digital Assets", 150, 0)

TRADES = (
    Trade("5541", "Fuel", 42, 11),
    Trade("5814", "Coffee", 9, 16),
    Trade("5912", "Pharmacy", 22, 5),
    Trade("5311", "Department Store", 64, 5),
    Trade("5651", "Outfitters", 70, 3),
    Trade("5251", "Hardware", 45, 3),
    *(GROCER, RESTAURANT, TRANSIT, STREAMING, GAMES, APPS, CHARITY, ONLINE_SHOP),
    *(ELECTRONICS, JEWELLER, GIFT_CARDS, FURNITURE, GARAGE, DENTIST, AIRLINE, HOTEL),
)
SMALL_ONLINE = (GAMES, APPS, CHARITY, ONLINE_SHOP, STREAMING)
RESELLABLE = (ELECTRONICS, JEWELLER, GIFT_CARDS)
