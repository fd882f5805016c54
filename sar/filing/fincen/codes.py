"""FinCEN's suspicious activity types and subtypes, as the SAR XML User Guide v1.6 numbers them."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class ActivityCode:
    type: int
    type_name: str
    subtype: int
    name: str

    @property
    def needs_text(self) -> bool:
        """Each type's "Other" subtype must be filed with a short description."""
        return self.subtype % 1000 == 999


_SUBTYPES = {
    (1, "Structuring"): {
        106: "Suspicious inquiry by customer regarding BSA reporting or recordkeeping requirements",
        111: "Alters or cancels transaction to avoid BSA recordkeeping requirement",
        112: "Alters or cancels transaction to avoid CTR requirement",
        113: "Transaction(s) below BSA recordkeeping threshold",
        114: "Transaction(s) below CTR threshold",
        1999: "Other",
    },
    (3, "Fraud"): {
        301: "Check",
        304: "Consumer Loan",
        305: "Credit/Debit Card",
        308: "Mail",
        309: "Mass-marketing",
        310: "Pyramid scheme",
        312: "Wire transfer",
        320: "ACH",
        321: "Business loan",
        322: "Advance fee",
        323: "Healthcare/Public or private health insurance",
        324: "Ponzi scheme",
        325: "Securities fraud",
        3999: "Other",
    },
    (4, "Identification / Documentation"): {
        401: "Changes spelling or arrangement of name",
        402: "Multiple individuals with same or similar identities",
        403: "Provided questionable or false documentation",
        404: "Refused or avoided request for documentation",
        405: "Single individual with multiple identities",
        409: "Provided questionable or false identification",
        4999: "Other",
    },
    (5, "Insurance"): {
        501: "Excessive insurance",
        502: "Excessive or unusual cash borrowing against policy/annuity",
        504: "Proceeds sent to unrelated third party",
        505: "Suspicious life settlement sales insurance (e.g., STOLI's, Viaticals)",
        506: "Suspicious termination of policy or contract",
        507: "Unclear or no insurable interest",
        5999: "Other",
    },
    (6, "Securities/Futures/Options"): {
        601: "Insider trading",
        603: "Misappropriation",
        604: "Unauthorized pooling",
        608: "Market manipulation",
        609: "Wash trading",
        6999: "Other",
    },
    (7, "Terrorist financing"): {
        701: "Known or suspected terrorist/terrorist organization",
        7999: "Other",
    },
    (8, "Money Laundering"): {
        801: "Exchanges small bills for large bills or vice versa",
        804: "Suspicious designation of beneficiaries, assignees or joint owners",
        805: "Suspicious EFT/wire transfers",
        806: "Suspicious receipt of government payments/benefits",
        807: "Suspicious use of multiple accounts",
        808: "Suspicious use of noncash monetary instruments",
        809: "Suspicious use of third-party transactions (straw-man)",
        812: "Transaction out of pattern for customer(s)",
        820: "Suspicious concerning the physical condition of funds",
        821: "Suspicious concerning the source of funds",
        822: "Suspicious exchange of currencies",
        823: "Trade Based Money Laundering/Black Market Peso Exchange",
        824: "Funnel account",
        8999: "Other",
    },
    (9, "Other suspicious activities"): {
        901: "Bribery or gratuity",
        903: "Embezzlement/theft/disappearance of funds",
        904: "Forgeries",
        905: "Identity theft",
        907: "Suspected public/private corruption (domestic)",
        908: "Suspected public/private corruption (foreign)",
        909: "Suspicious use of informal value transfer system",
        910: "Suspicious use of multiple locations",
        911: "Two or more individuals working together",
        913: "Unlicensed or unregistered MSB",
        917: "Counterfeit Instrument (other)",
        920: "Account takeover",
        921: "Elder financial exploitation",
        922: "Little or no concern for product performance penalties, fees, or tax consequences",
        924: "Misuse of position or self-dealing",
        925: "Transaction with no apparent economic, business, or lawful purpose",
        926: "Human smuggling",
        927: "Human trafficking",
        928: "Transaction(s) involving foreign high risk jurisdiction",
        9999: "Other",
    },
    (10, "Mortgage fraud"): {
        1001: "Appraisal fraud",
        1003: "Loan Modification fraud",
        1005: "Application fraud",
        1006: "Foreclosure/Short sale fraud",
        1007: "Origination fraud",
        10999: "Other",
    },
    (11, "Cyber event"): {
        1101: "Against financial institution(s)",
        1102: "Against financial institution customer(s)",
        11999: "Other",
    },
    (12, "Gaming activities"): {
        1201: "Chip walking",
        1202: "Minimal gaming with large transactions",
        1203: "Suspicious use of counter checks or markers",
        1204: "Unknown source of chips",
        12999: "Other",
    },
}

CODES: dict[int, ActivityCode] = {
    subtype: ActivityCode(type_id, type_name, subtype, name)
    for (type_id, type_name), subtypes in _SUBTYPES.items()
    for subtype, name in subtypes.items()
}
