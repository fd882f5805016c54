"""Cutting a text into words, and what is known of a word before any list is read."""

import pkgutil
import re
from collections import Counter
from functools import cache
from importlib import import_module

from anyascii import anyascii

Words = tuple[str, ...]

# Of about 1.6 billion words of English, and 0.7 billion of Spanish.
LEAST_USES = 300
DICTIONARIES = ("en", "es")
LEAST_WORDS_WITH_A_TRIGRAM = 20

_APOSTROPHES_AND_DOTS = re.compile(r"['`]|(?<=\b[a-z])\.(?=[a-z]\b)")
_SPELT_OUT = re.compile(r"\b[a-z](?: [a-z]\b){2,}")
_SYLLABIC_NAME = re.compile(r"\b[\u3400-\u9fff\uac00-\ud7af]{2,3}\b")
# A lone digit within a word is likelier a slip or a disguise, as in M3LLI, than a number.
_WORD = re.compile(r"\d{2,}|(?:[a-z]|\d(?!\d))+")
_ABBREVIATIONS = {
    "assn": "association",
    "bk": "bank",
    "grp": "group",
    "hldgs": "holdings",
    "intl": "international",
    "mfg": "manufacturing",
    "mgmt": "management",
    "mohd": "mohammed",
    "natl": "national",
    "svcs": "services",
    "trdg": "trading",
}


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_LONG_FORMS = _set("company corporation incorporated limited")
LEGAL_FORMS = _set(
    """
    ab ag anonima ao as bhd bv ca cia cjsc co compania cv doo eirl eood est fz fzc fzco fze gmbh inc joint jsc kg
    kgaa liability limitada llc llp lp ltd ltda nv oao ohg ojsc ood ooo oy pao pjsc plc pt pte pty pvt rl sa sac sal
    sarl sas sca scs sdn se sirketi sl sociedad societe spa sro srl sti stock wll zao
    """
) | {form[:cut] for form in _LONG_FORMS for cut in range(4, len(form) + 1)}

# People leave these out or change them at will, so they count neither for nor against a match.
FILLERS = LEGAL_FORMS | _set(
    """
    dr haji hajji miss mr mrs ms mullah prof shaykh sheikh jr sr mt mv
    al and ben bin bint da das de del den der des di do dos du el en et for ibn la las le les los of the und van von
    """
)

# Words for a line of business. They can tell two names apart, but say little when they agree.
TRADE_WORDS = _set(
    """
    agencia agency air airlines airways asociacion asociados associates association aviation banco bank banking
    banque brothers bureau business capital center central centre charity comercial comercializadora commercial
    committee construcciones construction constructora consulting council credit development distribuciones
    distribuidora distribution electric electronic electronics energy engineering enterprise enterprises
    establishment exchange export exports factory finance financial first foundation fund fundacion gas general
    generale global group grupo holding holdings hotel import importaciones imports industrial industrias industries
    industry inmobiliaria institute insurance internacional international inversiones investment investments
    logistics management manufacturing marine maritime market media motors nacional national network office oil
    organisation organization partners petroleum products properties relief research resources restaurant service
    services servicios shipping shop society solutions sons store supply systems technologies technology trade
    traders trading transport transportes travel trust union united ventures world
    """
)

# What banks and payers write around a name. Such a word ends a name, as a number does.
PAYMENT_WORDS = _set(
    """
    account acct ach aka attn behalf ben benef beneficiary bnf by card cargo charter check cheque contract cr credit
    customer dba debit deposit dr factura facture fao fattura fbo fee fees ffc for freight from funds goods id in
    incoming inv invoice memo mt mv nr obi obo on order org orig originator out outgoing pagamento pago paid
    paiement pay payee payer payment per pmt po pos purchase pymt re received rechnung ref reference refund remit
    remittance rent rfb salary sender sent sepa settlement ship swift tanker tfr to transfer transferencia trf txn
    uberweisung vessel via virement wire xfer zahlung zelle
    """
)
# These mark a memo as that of a wire or of trade, and not a note among friends.
FORMAL_WORDS = _set(
    "bnf cargo charter ffc freight inv invoice mt mv obi orig payment ref rfb ship swift tanker transfer vessel wire"
)
CONNECTIVES = _set("of de del do da di du des")


def is_boundary(words: Words, at: int) -> bool:
    """Whether a name cannot run on through this place."""
    return not 0 <= at < len(words) or words[at] in PAYMENT_WORDS or not words[at].isalpha()


def words_of(text: str) -> Words:
    """In lower case and Latin letters. S.A. is one word, and so is each syllable of a Chinese or Korean name."""
    if not text.isascii():
        text = anyascii(_SYLLABIC_NAME.sub(lambda name: " ".join(name[0]), text))
    plain = _APOSTROPHES_AND_DOTS.sub("", text.lower())
    plain = _SPELT_OUT.sub(lambda letters: letters[0].replace(" ", ""), plain)
    return tuple([_ABBREVIATIONS.get(word, word) for word in _WORD.findall(plain)])


@cache
def personal_names() -> Counter[str]:
    """The usual given names and surnames, each with the number of Faker's locales that have it."""
    from faker.providers import person

    locales_with: Counter[str] = Counter()
    for locale in pkgutil.iter_modules(person.__path__):
        provider = vars(import_module(f"{person.__name__}.{locale.name}").Provider)
        lists = (values for name, values in provider.items() if name.startswith(("first_", "last_", "middle_")))
        names = {name for values in lists if isinstance(values, tuple | list | dict) for name in values}
        locales_with.update(set(words_of(" , ".join(name for name in names if isinstance(name, str)))))
    return locales_with


@cache
def usual_trigrams() -> frozenset[str]:
    known = dictionary_words() | {name for name, locales in personal_names().items() if locales > 1}
    counts = Counter(trigram for word in known for trigram in trigrams_of(word))
    return frozenset(trigram for trigram, count in counts.items() if count >= LEAST_WORDS_WITH_A_TRIGRAM)


def trigrams_of(word: str) -> list[str]:
    marked = f"^{word}$"
    return [marked[at : at + 3] for at in range(len(word))]


@cache
def dictionary_words() -> frozenset[str]:
    from spellchecker import SpellChecker

    counts = (SpellChecker(language).word_frequency.items() for language in DICTIONARIES)
    return frozenset(anyascii(word) for words in counts for word, uses in words if uses >= LEAST_USES)
