"""The kernel: hooks, the registry, plugins bound to their options, and the spec."""
