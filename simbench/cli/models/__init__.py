"""The commands that make or take saved models."""
