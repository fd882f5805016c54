"""The bank's own rules: plain data in the policy, which the catalogue turns into signals."""
