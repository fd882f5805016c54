"""One file for each signal, under its specialist. See `agents.catalogue.signal`."""
