"""From a cube to summaries and comparisons."""
