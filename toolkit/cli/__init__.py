"""The `lattice-re` command. Heavy imports wait inside `run`, so that help and usage errors are instant."""
