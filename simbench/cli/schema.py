"""`simbench schema`."""


def schema() -> None:
    """Print a JSON Schema of specs with the installed plugins, for completion and checks in an editor."""
    import json

    from simbench.authoring.schema import spec_schema

    print(json.dumps(spec_schema(), indent=1))
