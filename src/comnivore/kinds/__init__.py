"""All that is particular to one kind of part, in a package each."""
