"""From a cube to charts and the page."""

from pathlib import Path

import xarray as xr

from simbench.analysis.scores import over_folds
from simbench.core.files import replacing


def write_report(cube: xr.Dataset, path: Path) -> None:
    """Write the test scores at the largest size as a page."""
    means = over_folds(cube, cube.attrs["metric"])["mean"].isel(size=-1).sel(split="test")
    with replacing(path) as partial:
        partial.write_text(f'<!doctype html><meta charset="utf-8">{means.to_pandas().to_html()}', encoding="utf-8")
