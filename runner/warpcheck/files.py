"""Reads the files that users write, and writes the ones that they keep."""

import os
import shutil
import tempfile
import tomllib
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, TypeAdapter, ValidationError

from warpcheck.errors import SetupError, unknown

T = TypeVar("T")


def as_list(value: object) -> object:
    """Where a list is wanted, one item on its own will do."""
    return value if isinstance(value, list) else [value]


Strings = Annotated[list[str], BeforeValidator(as_list)]


class Table(BaseModel):
    """A TOML table. A key may be spelled with dashes, as options are, or with underscores."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, populate_by_name=True, alias_generator=lambda name: name.replace("_", "-")
    )


def _known_keys(table: type[BaseModel] = Table) -> set[str]:
    own = {name.replace("_", "-") for name in table.model_fields}
    return own.union(*(_known_keys(child) for child in table.__subclasses__()))


def invalid(path: Path, error: ValidationError) -> SetupError:
    """The first thing wrong with a file, in one line. A mistyped key comes first, since it explains a missing one."""
    problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    where = [f"entry {part + 1}" if isinstance(part, int) else part for part in problem["loc"] if "[" not in str(part)]
    message = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "extra_forbidden":
        key = where.pop()
        message = str(unknown("key", key, sorted(_known_keys() - {key})))
    elif isinstance(problem["input"], float):
        message += f': write "{problem["input"]}" in quotes'
    return SetupError(": ".join([str(path), *where, message]))


def read_toml(path: Path, shape: type[T]) -> T:
    try:
        return TypeAdapter(shape).validate_python(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except ValidationError as error:
        raise invalid(path, error) from None
    except UnicodeDecodeError:
        raise SetupError(f"{path} is not UTF-8 text: save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise SetupError(f"{path}: {error}") from None


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    """Otherwise an error would name a temporary file, or none."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, f"cannot write {path}") from None


def _is_device_or_pipe(path: Path) -> bool:
    return path.exists() and not path.is_file() and not path.is_dir()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a path to write, which then takes the place of `path`, so that nobody sees half a file."""
    with _writing(path):
        if _is_device_or_pipe(path):
            yield path
            return
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{uuid.uuid4().hex}.partial")
        try:
            yield partial
            with suppress(FileNotFoundError):
                shutil.copymode(target, partial)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as partial, partial.open("w", encoding="utf-8", errors="replace") as file:
        file.write(text)
        file.flush()
        if partial.is_file():
            os.fsync(file.fileno())


def require_writable(path: Path) -> None:
    """Fails before the work is done, not when its results are ready. Permissions do not tell, so it tries."""
    with _writing(path):
        if path.is_dir():
            raise SetupError(f"cannot write {path}: it is a folder")
        if _is_device_or_pipe(path):
            return
        folder = next(place for place in Path(os.path.realpath(path)).parents if place.exists())
        with tempfile.TemporaryFile(dir=folder, buffering=0) as trial:
            trial.write(b"\n")
