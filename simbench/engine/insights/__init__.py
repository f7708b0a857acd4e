"""What a run finds out about its models beside their scores: importance, missed judgements and a map of the items."""
