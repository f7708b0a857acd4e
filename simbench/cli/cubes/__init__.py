"""The commands that take finished cubes."""
