from sar.models.institution import Institution
from sar.models.knowledge import KnowledgeDocument
from sar.models.report import Kind, Report, Status

__all__ = ["Institution", "Kind", "KnowledgeDocument", "Report", "Status"]
