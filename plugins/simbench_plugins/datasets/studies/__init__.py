"""The datasets of the public benchmark, beside MagnaTagATune and THINGS."""
