"""What a run prints at its end."""

import xarray as xr

from simbench.analysis.scores import over_folds


def print_summary(cube: xr.Dataset) -> None:
    """Print the test scores at the largest size, and the errors."""
    means = over_folds(cube, cube.attrs["metric"])["mean"].isel(size=-1).sel(split="test")
    print(f"Test {cube.attrs['metric']} (%)\n{(100 * means).to_pandas().round(1)}")
    for error in sorted(set(cube["error"].values.ravel()) - {""}):
        print(f"Failed: {error}")
