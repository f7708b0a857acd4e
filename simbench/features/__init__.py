"""From a dataset's blocks to the vectors and facets that learners get."""
