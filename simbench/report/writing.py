"""What a study's page and a suite's share: one HTML file that needs no network, with tables that can be copied."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, get_args

import jinja2
import pandas as pd

from simbench.analysis.notes import counted
from simbench.base.errors import SimbenchError
from simbench.base.outputs import PAGE
from simbench.report.text import Format, p_value, printable, render

TEMPLATES = Path(__file__).with_name("templates")


@dataclass(frozen=True)
class Table:
    """Texts under a caption. The first `labels` columns are words, and the others numbers."""

    texts: pd.DataFrame
    labels: int = 1
    caption: str = ""

    @property
    def copies(self) -> dict[str, str]:
        """What each button copies. The caption goes along, since it says what the numbers are."""
        texts = self.texts.map(lambda cell: str(cell).replace("−", "-") if _is_number(cell) else cell)
        forms = {form: render(texts, form, self.labels) for form in get_args(Format) if form != "csv"}
        if caption := printable(self.caption):
            forms["table"] = f"{caption}\n\n{forms['table']}"
            forms["latex"] += f"\n% {caption}"
        return forms


def _is_number(cell: object) -> bool:
    return str(cell).lstrip("+−")[:1].isdigit()


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,  # a template is used once, so the time to compile it is what counts
    )
    environment.filters |= {"p_value": p_value, "counted": counted}
    environment.tests["known"] = pd.notna
    environment.globals["source"] = _source
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


def _source(name: str) -> str:
    """A style sheet or script, which Jinja need not parse."""
    try:
        return (TEMPLATES / name).read_text(encoding="utf-8")
    except FileNotFoundError:
        raise SimbenchError(
            f"{TEMPLATES / name} is missing, so no page can be written. Installing simbench with pip builds it."
        ) from None


def write_page(template: str, path: str | os.PathLike[str], **values: Any) -> None:
    """Fill a template that extends base.html, and write it."""
    page = _environment().get_template(template).render(values)
    PAGE.write(Path(path), page)
