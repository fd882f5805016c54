from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models

DAYS = [MinValueValidator(1), MaxValueValidator(60)]


class Regulator(models.TextChoices):
    CFTC = "9", "CFTC"
    FEDERAL_RESERVE = "1", "Federal Reserve"
    FDIC = "2", "FDIC"
    FHFA = "13", "FHFA"
    IRS = "7", "IRS"
    NCUA = "3", "NCUA"
    OCC = "4", "OCC"
    SEC = "6", "SEC"
    NOT_APPLICABLE = "99", "Not applicable"


class InstitutionType(models.TextChoices):
    DEPOSITORY = "2", "Depository institution"
    MONEY_SERVICES = "4", "Money services business"
    INSURANCE = "3", "Insurance company"
    LOAN_OR_FINANCE = "11", "Loan or finance company"
    HOUSING_GSE = "12", "Housing GSE"


class Institution(models.Model):
    """Who files. A projection of one stream: change it with `sar.filing.institution.change_institution`."""

    id = models.UUIDField(primary_key=True, editable=False)
    revision = models.IntegerField(default=0, editable=False)

    name = models.CharField("legal name", max_length=150)
    address = models.CharField("street address", max_length=100, blank=True)
    city = models.CharField(max_length=50, blank=True)
    region = models.CharField("state or region", max_length=50, blank=True)
    postcode = models.CharField("ZIP or postal code", max_length=12, blank=True)
    country = models.CharField(
        max_length=2,
        default="US",
        validators=[RegexValidator("^[A-Z]{2}$", "Give a two-letter code in capitals, such as US or IN.")],
        help_text="Outside the US, a report is a PDF with no FinCEN codes, and there is no XML.",
    )
    contact_office = models.CharField(max_length=150, blank=True, help_text="The office that the authorities call.")
    contact_name = models.CharField(max_length=150, blank=True, help_text="Who answers for the files you transmit.")
    phone = models.CharField(max_length=24, blank=True)

    currency = models.CharField(
        "reporting currency",
        max_length=3,
        default="USD",
        validators=[RegexValidator("^[A-Z]{3}$", "Give a three-letter code in capitals, such as USD or INR.")],
    )
    threshold = models.PositiveBigIntegerField(
        "reporting threshold",
        default=5000,
        help_text="A declined case of this amount or more needs a decision whether to file. "
        "It is 5,000 for a US bank, 2,000 for a money services business, and 0 where every suspicion is reported.",
    )
    filing_days = models.PositiveSmallIntegerField(default=30, validators=DAYS, help_text="Days from detection.")
    filing_days_without_subject = models.PositiveSmallIntegerField(default=60, validators=DAYS)
    authority = models.CharField(max_length=150, default="FinCEN", help_text="Who receives reports.")
    legal_basis = models.CharField(
        max_length=300, default="31 U.S.C. 5318(g)", help_text="The law under which you report. The PDF cites it."
    )

    tax_id = models.CharField("EIN", max_length=25, blank=True)
    regulator = models.CharField("primary federal regulator", max_length=2, choices=Regulator, blank=True)
    type = models.CharField("type of institution", max_length=2, choices=InstitutionType, blank=True)
    control_code = models.CharField(
        "transmitter control code", max_length=8, blank=True, help_text="TBSATEST is the code of FinCEN's test system."
    )

    class Meta:
        verbose_name = verbose_name_plural = "institution details"

    def __str__(self) -> str:
        return self.name or "Institution details"

    @property
    def files_with_fincen(self) -> bool:
        return self.country == "US"
