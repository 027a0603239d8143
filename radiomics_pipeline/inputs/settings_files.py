"""YAML and JSON settings, with errors that name the line and the nearest valid setting."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args, get_origin

import yaml
from pydantic import BaseModel, ValidationError

from radiomics_pipeline.errors import InputError, did_you_mean
from radiomics_pipeline.inputs.text import check_file, read_text

MAX_SETTINGS_BYTES = 1_000_000
MAX_NESTING = 12
MAX_VALUES = 50_000

Model = TypeVar("Model", bound=BaseModel)


class _Loader(yaml.SafeLoader):
    """Leaves plain values as text for pydantic to type: YAML would read `no` and `007` as numbers.

    It also refuses repeated keys, of which YAML silently keeps the last, and oversized documents.
    """

    yaml_implicit_resolvers = {  # noqa: RUF012
        start: [each for each in resolvers if each[0].endswith((":null", ":merge"))]
        for start, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }
    _depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self._depth += 1
        mark = self.peek_event().start_mark
        if self._depth > MAX_NESTING:
            raise _refusal(f"it is nested deeper than the limit of {MAX_NESTING}", mark)
        node: Any = super().compose_node(parent, index)
        self._depth -= 1
        if not hasattr(node, "values_held"):  # else an alias, which counts in full each time
            if node.end_mark is None:
                raise _refusal("an alias refers to itself", mark)
            node.values_held = 1 + sum(child.values_held for child in _children(node))
        if node.values_held > MAX_VALUES:
            raise _refusal(f"it holds more than the limit of {MAX_VALUES:,} values", mark)
        return node


def _children(node: Any) -> list[Any]:
    if isinstance(node, yaml.SequenceNode):
        return node.value
    if not isinstance(node, yaml.MappingNode):
        return []
    seen = set()
    for key, _ in node.value:
        if str(key.value) in seen:
            raise _refusal(f"{key.value} is set twice", key.start_mark)
        seen.add(str(key.value))
    return [part for pair in node.value for part in pair]


def _refusal(problem: str, mark: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark)


def read_settings(path: Path) -> dict[str, Any]:
    check_file(path, MAX_SETTINGS_BYTES)
    # Text copied from a web page brings no-break spaces; a tab is never indentation in JSON.
    text = read_text(path).replace("\xa0", " ")
    if path.suffix.lower() == ".json":
        text = text.replace("\t", " ")
    try:
        settings = yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        advice = " Indent with spaces, not tabs." if "\\t" in str(error.problem) else ""
        raise InputError(f"{path}{line}: {error.problem}.{advice}") from error
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{path}: {str(error).splitlines()[0]}.") from error
    if not isinstance(settings, dict):
        raise InputError(f"{path}: expected settings, as lines of `name: value`.")
    return settings


def validated(model: type[Model], settings: Mapping[str, Any], where: object) -> Model:
    try:
        return model.model_validate(settings)
    except ValidationError as error:
        problems = dict.fromkeys(_explain(model, problem) for problem in error.errors())
        raise InputError("\n".join(f"{where}: {problem}" for problem in problems)) from error


def _explain(model: type[BaseModel], problem: Mapping[str, Any]) -> str:
    place = ".".join(map(str, problem["loc"]))
    # Of two places for one name, the shallower and then the first is suggested.
    known = dict(sorted(_settings_of(model), key=lambda it: it[1].count("."))[::-1])
    if problem["type"] == "extra_forbidden":
        name = str(problem["loc"][-1])
        if name in known:
            return f"{place} is misplaced. It belongs at {known[name]}."
        return f"{place} is not a supported setting.{did_you_mean(name, known)}"
    cause = problem["msg"].removeprefix("Value error, ").removesuffix(".")
    if problem["type"] not in ("value_error", "missing"):
        found = "empty" if problem["input"] is None else str(problem["input"])[:60]
        cause = f"{cause}, but it is {found}"
    return f"{place}: {cause}".removeprefix(": ") + ("" if cause.endswith("?") else ".")


def _settings_of(model: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Each setting's name and its dotted place."""
    for name, field in model.model_fields.items():
        name = field.alias or name
        yield name, prefix + name
        annotation = field.annotation
        within = f"{prefix}{name}.{'NAME.' * (get_origin(annotation) is dict)}"
        for kind in (annotation, *get_args(annotation)):
            kind = get_args(kind)[0] if get_origin(kind) is Annotated else kind
            if isinstance(kind, type) and issubclass(kind, BaseModel):
                yield from _settings_of(kind, within)
