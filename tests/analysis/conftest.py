import numpy as np
import pytest
import xarray as xr

import simbench
from simbench.analysis.results import Results
from simbench.core.study import load_study
from simbench.engine.assemble import assemble
from simbench.engine.plan import make_plan


@pytest.fixture(scope="session")
def results_of():
    """Run a spec in this process, on the given constraints if there are any."""

    def run(constraints=None, **spec):
        spec = {"dataset": {"use": "simulated", "columns": 8}, "algorithms": {"euclidean": {}}} | spec
        with pytest.MonkeyPatch.context() as patch:
            if constraints is not None:
                items = constraints.n_items
                block = simbench.Block(np.random.default_rng(0).normal(size=(items, 4)))
                dataset = simbench.Dataset([str(k) for k in range(items)], {"x": block}, constraints)
                patch.setattr("simbench_plugins.datasets.simulated.Dataset", lambda **_: dataset)
            plan = make_plan(load_study(spec))
        jobs, work = {position: job for position, _, job in plan.cells()}, plan.work()
        cube, details = assemble(plan, {position: work.run(job) for position, job in jobs.items()})
        results = Results(cube)
        results.details = details
        return results

    return run


@pytest.fixture
def cube(study):
    return xr.load_dataset(study / "cube.nc")
