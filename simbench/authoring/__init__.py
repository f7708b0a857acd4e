"""For people who write specs and plugins: the catalogue, the JSON Schema, and a package to start from."""
