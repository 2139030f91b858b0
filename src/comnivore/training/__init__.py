"""The choice and the fit of an end model that does not lean on given shortcuts."""
