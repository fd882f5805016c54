"""The shorthand of case notes. Each form is read as its whole word, in any phrase of the lexicon."""

SHORT_FORMS = {
    "account": "acct a/c acc", "accounts": "accts a/cs", "amount": "amt", "amounts": "amts", "average": "avg",
    "approximately": "approx appx apprx", "aggregate": "agg aggr", "total": "tot ttl", "maximum": "max",
    "minimum": "min", "each": "ea", "including": "incl", "excluding": "excl", "through": "thru",
    "between": "b/w btw btwn", "without": "w/o", "within": "w/in", "from": "fr frm", "number": "nbr num",
    "transaction": "txn trx trxn tx tran", "transactions": "txns trxs trxns txs trans",
    "transfer": "xfer xfr tfr trf trsf", "transfers": "xfers xfrs tfrs trfs",
    "transferred": "xferred xfer'd xfered xfrd",
    "payment": "pmt pymt pmnt", "payments": "pmts pymts pmnts", "paid": "pd", "credits": "crs", "debits": "drs",
    "deposit": "dep", "deposits": "deps", "deposited": "dep'd depd",
    "withdrawal": "w/d wd wdl wdrl", "withdrawals": "w/ds wds wdls wdrls", "withdrawn": "w/drawn",
    "withdrew": "w/drew", "check": "ck chk chq", "checks": "cks chks chqs", "checking": "dda chkg ckg ckng",
    "savings": "sav svgs svg savs", "received": "rec'd recd rcvd rcv'd", "returned": "ret'd retd rtnd rtn'd",
    "international": "intl int'l", "incoming": "inb", "outgoing": "outb", "beneficiary": "bnf bene benef",
    "beneficiaries": "bnfs benes", "originator": "orig", "originators": "origs", "counterparty": "cpty ctpy",
    "counterparties": "cptys", "customer": "cust", "member": "mbr", "subject": "subj", "business": "biz",
    "branch": "br", "month": "mo", "months": "mos", "week": "wk", "weeks": "wks", "hour": "hr", "hours": "hrs",
    "years": "yrs", "year": "yr", "expected": "exp", "volume": "vol", "previous": "prev", "reference": "ref",
    "references": "refs",
}  # fmt: skip
IN_FULL = {form: word for word, forms in SHORT_FORMS.items() for form in forms.split()}
