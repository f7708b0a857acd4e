"""`simbench plugins`."""

from simbench.base.errors import SimbenchError, unknown


def plugins(name: str | None = None, /, *, markdown: bool = False) -> None:
    """List the installed plugins with their origin, options, defaults and help.

    Parameters
    ----------
    name
        Only this plugin, this kind (such as learner) or this package.
    markdown
        Print the reference page.
    """
    from simbench.authoring.catalogue import as_markdown, as_text, catalogue
    from simbench.core.registry import installed

    everything = catalogue()
    chosen = [each for each in everything if name in (None, each.name, each.kind, f"{each.kind}s", each.package)]
    print(as_markdown(chosen) if markdown else as_text(chosen))
    for package, problem in installed().broken.items():
        print(f"The package {package} did not load: {problem}")
    if name and not chosen:
        raise SimbenchError(unknown("plugin", name, dict.fromkeys(each.name for each in everything)))
