"""Losses on the distances of compared pairs, minimised by L-BFGS in single precision."""
