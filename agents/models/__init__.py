from agents.models.policy import PolicyVersion as PolicyVersion
