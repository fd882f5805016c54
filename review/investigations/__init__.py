"""An investigation gathers the cases, parties and transactions of one matter, and ends in one decision."""
