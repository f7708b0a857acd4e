"""A new plugin package, from the templates beside this file."""

import keyword
import re
from pathlib import Path
from string import Template

from simbench.base.errors import SimbenchError
from simbench.base.files import replacing
from simbench.core.registry import installed

TEMPLATES = Path(__file__).with_name("template")


def write_package(name: str, folder: Path | None) -> Path:
    """The learner is `name`, the package `simbench-<name>`, and its folder by default `./<name>`."""
    learner = name.removeprefix("simbench-")
    function = learner.lower().replace("-", "_")
    taken = {"plugins", "specs", "triplets", "np", "simbench", "learners"}
    if not re.fullmatch(r"[a-z](_?[a-z0-9])*", function) or keyword.iskeyword(function) or function in taken:
        raise SimbenchError(f'"{name}" cannot name a plugin. Use letters, digits and hyphens, as in my-learner.')
    if entries := installed().entries["learner"].get(learner):
        raise SimbenchError(f'the package {entries[0].package} already has a learner "{learner}". Choose another name.')
    folder = folder or Path(name)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise SimbenchError(f"{folder} already exists. Choose another name, or another folder with --out.")
    words = {"learner": learner, "function": function, "package": f"simbench-{function.replace('_', '-')}"}
    for template in sorted(TEMPLATES.rglob("*.in")):
        target = template.relative_to(TEMPLATES).with_suffix("").as_posix().replace("NAME", function)
        with replacing(folder / target) as partial:
            partial.write_text(Template(template.read_text(encoding="utf-8")).substitute(words), encoding="utf-8")
    return folder
