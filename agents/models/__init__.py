from agents.models.policy import PolicyVersion as PolicyVersion
from agents.models.precedent import Precedent as Precedent
