"""Puts Vega into the package, so that writing a page starts no JavaScript engine.

Every build runs this: an sdist, a wheel and an editable install. `python hatch_build.py` does the same in a checkout.
"""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BUNDLE = "simbench/report/templates/vega.js"
VEGA_LITE = "6.4"  # the same as in simbench/report/charts/style.py
HEADER = f"""/*! Vega-Lite {VEGA_LITE} with Vega and Vega-Embed, as vl-convert bundles them.
Copyright University of Washington Interactive Data Lab, under the BSD 3-Clause licence:
https://github.com/vega/vega/blob/main/LICENSE
They include parts of D3, copyright Mike Bostock, under the ISC licence: https://github.com/d3/d3/blob/main/LICENSE */
"""


def write_bundle(root: Path) -> None:
    """A bundle that is there already, as in an sdist, is kept."""
    path = root / BUNDLE
    if path.is_file() and path.read_text(encoding="utf-8").startswith(HEADER):
        return
    import vl_convert

    script = vl_convert.javascript_bundle(vl_version=VEGA_LITE).replace("</script", r"<\/script")
    partial = path.with_suffix(".partial")
    partial.write_text(HEADER + script, encoding="utf-8")
    partial.replace(path)


class BundleHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        write_bundle(Path(self.root))
        build_data["artifacts"].append(f"/{BUNDLE}")  # git ignores it, and so would the build


if __name__ == "__main__":
    write_bundle(Path(__file__).parent)
