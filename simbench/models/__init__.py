"""Models to use after a benchmark: fitted on all judgements, saved without pickle, and queried."""
