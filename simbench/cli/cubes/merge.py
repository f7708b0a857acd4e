"""`simbench merge CUBE CUBE ...`."""

from pathlib import Path


def merge(*cubes: Path, out: Path = Path("results/merged")) -> None:
    """Join the algorithms of cubes that were made on the same data, on the samplings, sizes and scores they share.

    Parameters
    ----------
    cubes
        Two or more cubes, their folders, or suites' folders. The first gives the title and the leading metric.
    out
        A file that ends in .nc, or a folder for cube.nc and report.html.
    """
    import json

    from simbench.analysis import merging
    from simbench.analysis.results import Results
    from simbench.base.outputs import PAGE
    from simbench.cli.summary import say, summary
    from simbench.suites.record import holds_suite

    if cubes and all(map(holds_suite, cubes)):
        from simbench.cli.suite import merge_suites

        return merge_suites(cubes, out)
    if out.suffix != ".nc":
        PAGE.check(out / "report.html")
    cube = merging.merge(cubes, out)
    results = Results(cube)
    print(summary(results))
    for what, labels in json.loads(cube.attrs["left_out"]).items():
        say(f"Left out, since not every cube has them: the {what} {', '.join(map(str, labels))}.")
    print(f"\nCube:   {cube.encoding['source']}")
    if out.suffix != ".nc":
        from simbench.report import write_report

        write_report(results, out / "report.html")
        print(f"Report: {out / 'report.html'}")
