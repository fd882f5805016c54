from sar.models.institution import Institution
from sar.models.knowledge import KnowledgeDocument
from sar.models.rate import ExchangeRate
from sar.models.report import Kind, Report, Status

__all__ = ["ExchangeRate", "Institution", "Kind", "KnowledgeDocument", "Report", "Status"]
