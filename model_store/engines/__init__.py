"""Token ids in; hypotheses and attention out."""
