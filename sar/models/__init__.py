from sar.models.institution import Institution
from sar.models.knowledge import KnowledgeDocument
from sar.models.rate import ExchangeRate
from sar.models.report import Kind, Report, Status
from sar.models.search import Excerpt

__all__ = ["Excerpt", "ExchangeRate", "Institution", "Kind", "KnowledgeDocument", "Report", "Status"]
