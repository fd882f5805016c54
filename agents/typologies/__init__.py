"""One file for each crime. See `agents.catalogue.typology`."""
