from agents.models.learning import Example as Example
from agents.models.learning import ModelVersion as ModelVersion
from agents.models.learning import Scoring as Scoring
from agents.models.policy import PolicyVersion as PolicyVersion
from agents.models.policy import SignalPage as SignalPage
from agents.models.precedent import Precedent as Precedent
from agents.models.usage import ModelUsage as ModelUsage
from agents.models.usage import Purpose as Purpose
