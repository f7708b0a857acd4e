"""From a study to its cube: planning cells, running them, and scoring them."""
