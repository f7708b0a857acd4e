"""The spec's tables. Keys beside those listed in a plugin's table are that plugin's options."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic_core import PydanticCustomError

from simbench.base.errors import suggest

Weighting = Literal["none", "sqrt", "full"]


def _printable(name: str) -> str:
    if not name.strip() or any(ord(character) < 32 or 0xD800 <= ord(character) < 0xE000 for character in name):
        raise ValueError("a name must be printable text on one line.")
    return name


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Name = Annotated[str, AfterValidator(_printable)]
Names = Annotated[list[str], Field(min_length=1), BeforeValidator(_listed, json_schema_input_type=list[str] | str)]
Values = Annotated[list[Any], Field(min_length=1)]
Seconds = Annotated[float, Field(gt=0, le=1e6, strict=True)]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: Any) -> Any:
        if table is None:  # YAML's way to write an empty table
            return {}
        if isinstance(table, dict) and cls.model_config["extra"] == "forbid":
            for key in table:
                if key not in cls.model_fields:
                    hint = f"{suggest(str(key), cls.model_fields)} The keys here are: {', '.join(cls.model_fields)}."
                    raise PydanticCustomError("unknown_key", "unknown key.{hint}", {"key": str(key), "hint": hint})
        return table


class PluginTable(Table):
    model_config = ConfigDict(extra="allow")

    use: str | None = Field(None, description="The plugin: a name, package:name or file.py:function.")

    @model_validator(mode="before")
    @classmethod
    def _bare_name(cls, table: Any) -> Any:
        return {"use": table} if isinstance(table, str) else table


class DatasetTable(PluginTable):
    use: str = Field(description="The dataset plugin.")


class ScoreTable(PluginTable):
    use: str = Field(description="The score plugin.")


class EncoderTable(PluginTable):
    """Makes blocks, named after the table, from the dataset's sounds, pictures or texts."""


class ColumnsTable(PluginTable):
    block: Names | None = Field(None, description="The feature blocks that it applies to.")
    columns: Names | None = Field(None, description="The columns that it applies to: names or patterns.")


class TransformTable(ColumnsTable):
    use: str = Field(description="The transform plugin.")


class FacetTable(ColumnsTable):
    use: str = Field(description="The facet plugin.")
    per_column: bool = Field(False, description="One facet for each column.")
    scale: bool = Field(False, description="Divide by the mean distance of the training pairs.")


class FeaturesTable(Table):
    blocks: Names | None = Field(None, description="The blocks to use. By default, all.")
    per_block: bool = Field(False, description="One feature set for each encoded block, or each of `blocks`.")
    transforms: list[TransformTable] = Field([], description="Steps applied in order.")
    facets: dict[Name, FacetTable] = Field({}, description="By default, one squared difference per column.")


class SamplingTable(PluginTable):
    subsets: Literal["nested", "fresh"] = Field("nested", description="Whether larger training sets contain smaller.")


class AlgorithmTable(PluginTable):
    features: Names | None = Field(None, description="The feature sets to run on. By default, each one.")
    weighting: Weighting | None = Field(None, description="By default, the root of votes, or your weights in full.")
    grid: dict[str, Values] = Field({}, description="Option values; each combination is an algorithm of its own.")
    tune: dict[str, Values] = Field({}, description="Option values or feature sets, chosen on inner folds.")
    timeout: Seconds | None = Field(None, description="The seconds that one fit may take.")


class Published(Table):
    algorithm: str = Field(description="The label that the figure is drawn beside.")
    sampling: str | None = None
    value: float = Field(description="The spec's metric on test data, at the full size.")
    source: str = ""


class Spec(Table):
    title: Name | None = None
    seed: int = Field(0, strict=True)
    sizes: list[Annotated[int, Field(gt=0, strict=True)] | Literal["all"]] = Field(
        ["all"], min_length=1, description="Training set sizes, in constraints or rated pairs."
    )
    scores: Annotated[list[ScoreTable], BeforeValidator(_listed)] = Field(
        [], description="Scores to add to those that the data has by default."
    )
    metric: str | None = Field(None, description="The score that leads and that `tune` goes by. By default the data's.")
    ranked: Name | None = Field(None, description="The sampling that a suite ranks by. By default, the strictest.")
    timeout: Seconds | None = Field(None, description="The seconds that one fit may take, for all algorithms.")
    ties: Literal["guess", "wrong"] = Field("guess", description="What a constraint with equal distances counts as.")
    explain: bool = Field(True, strict=True, description="Keep importances, missed judgements and a map of the items.")
    innocent: Annotated[list[str], BeforeValidator(_listed)] = Field(
        [], description="Saved models that share judgements with this data only by chance, as other people's."
    )
    dataset: DatasetTable
    encoders: dict[Name, EncoderTable] = {}
    features: dict[Name, FeaturesTable] = {}
    samplings: dict[Name, SamplingTable] = {}
    algorithms: dict[Name, AlgorithmTable] = Field(min_length=1)
    published: list[Published] = []
