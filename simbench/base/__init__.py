"""What everything else stands on: errors, hashes, limits, names and files."""
