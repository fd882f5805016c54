from agents.models.policy import PolicyVersion as PolicyVersion
from agents.models.precedent import Precedent as Precedent
from agents.models.usage import ModelUsage as ModelUsage
from agents.models.usage import Purpose as Purpose
