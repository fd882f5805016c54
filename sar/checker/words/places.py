"""Names of places and currencies, beyond those that Babel supplies."""

NOT_COUNTRIES = {"EU", "EZ", "UN", "QO", "XA", "XB", "ZZ"}
COUNTRY_ALIASES = {
    "US": "US|U.S.|USA|U.S.A.|United States of America", "GB": "UK|U.K.|Britain|Great Britain", "AE": "UAE|U.A.E.",
    "MM": "Myanmar|Burma", "HK": "Hong Kong|Hong Kong SAR|HK", "MO": "Macao|Macau", "TR": "Turkey|Turkiye",
    "CZ": "Czech Republic", "KP": "DPRK", "RU": "Russian Federation", "VG": "BVI", "CI": "Ivory Coast",
    "CD": "Democratic Republic of the Congo", "CG": "Republic of the Congo", "PS": "Palestine", "VN": "Viet Nam",
}  # fmt: skip
NATIONALITIES = {
    "AE": "Emirati", "BR": "Brazilian", "CA": "Canadian", "CH": "Swiss", "CN": "Chinese", "CO": "Colombian",
    "CY": "Cypriot", "DE": "German", "EE": "Estonian", "ES": "Spanish", "FR": "French", "GB": "British", "IN": "Indian",
    "IR": "Iranian", "IT": "Italian", "JP": "Japanese", "LB": "Lebanese", "LT": "Lithuanian", "LV": "Latvian",
    "MM": "Burmese", "MT": "Maltese", "MX": "Mexican", "NG": "Nigerian", "NL": "Dutch", "PA": "Panamanian",
    "RU": "Russian", "SG": "Singaporean", "TR": "Turkish", "VE": "Venezuelan", "VN": "Vietnamese",
}  # fmt: skip
CURRENCY_ALIASES = {
    "USD": "$|US$|US $|U.S. $|USD$|dollar|dollars|U.S. dollar|U.S. dollars",
    "EUR": "€", "GBP": "£|pounds|sterling|pounds sterling",
    "INR": "₹|Rs|rupee|rupees", "JPY": "¥|yen", "CNY": "CN¥|yuan|renminbi", "CAD": "CA$|C$", "AUD": "A$",
    "MXN": "MX$", "BRL": "R$", "HKD": "HK$", "ILS": "₪", "BTC": "BTC|bitcoin", "ETH": "ETH|ether",
}  # fmt: skip
REGIONS = {
    "AL": "Alabama", "AK": "Alaska", "AZ": "Arizona", "AR": "Arkansas", "CA": "California", "CO": "Colorado",
    "CT": "Connecticut", "DE": "Delaware", "DC": "District of Columbia", "FL": "Florida", "GA": "Georgia",
    "HI": "Hawaii", "ID": "Idaho", "IL": "Illinois", "IN": "Indiana", "IA": "Iowa", "KS": "Kansas", "KY": "Kentucky",
    "LA": "Louisiana", "ME": "Maine", "MD": "Maryland", "MA": "Massachusetts", "MI": "Michigan", "MN": "Minnesota",
    "MS": "Mississippi", "MO": "Missouri", "MT": "Montana", "NE": "Nebraska", "NV": "Nevada", "NH": "New Hampshire",
    "NJ": "New Jersey", "NM": "New Mexico", "NY": "New York", "NC": "North Carolina", "ND": "North Dakota",
    "OH": "Ohio", "OK": "Oklahoma", "OR": "Oregon", "PA": "Pennsylvania", "RI": "Rhode Island",
    "SC": "South Carolina", "SD": "South Dakota", "TN": "Tennessee", "TX": "Texas", "UT": "Utah", "VT": "Vermont",
    "VA": "Virginia", "WA": "Washington", "WV": "West Virginia", "WI": "Wisconsin", "WY": "Wyoming",
}  # fmt: skip
