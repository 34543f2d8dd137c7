"""Reads the files that users write, and writes the ones that they keep."""

import codecs
import os
import re
import shutil
import tempfile
import tomllib
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, TypeAdapter, ValidationError, model_validator

from warpcheck.errors import SetupError, unknown

T = TypeVar("T")


def as_list(value: object) -> object:
    """Where a list of strings is wanted, one item on its own will do, and a whole number needs no quotes."""
    return [str(item) if type(item) is int else item for item in (value if isinstance(value, list) else [value])]


Strings = Annotated[list[str], BeforeValidator(as_list)]


class Table(BaseModel):
    """A TOML table. A key may be spelled with dashes, as options are, or with underscores."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, populate_by_name=True, alias_generator=lambda name: name.replace("_", "-")
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, table: Any) -> Any:
        """First, since a mistyped key explains a missing one."""
        keys = [name.replace("_", "-") for name in cls.model_fields]
        for key in table if isinstance(table, dict) else ():
            if key.replace("_", "-") not in keys:
                raise unknown("key", key, keys)
        return table


def _invalid(path: Path, error: ValidationError) -> SetupError:
    """The first thing wrong with a file, in one line."""
    problem = error.errors()[0]
    where = [f"entry {part + 1}" if isinstance(part, int) else part for part in problem["loc"] if "[" not in str(part)]
    message, given = problem["msg"].removeprefix("Value error, "), problem["input"]
    if problem["type"] in ("literal_error", "enum") and (choices := re.findall("'(.*?)'", message)):
        message = str(unknown("value", str(given), choices))
    elif problem["type"] == "string_type" and type(given) in (int, float):
        message += f': write "{given}" in quotes'
    return SetupError(": ".join([str(path), *where, message]))


def refuse_odd_text(name: Path | str, content: bytes) -> None:
    """UTF-16 is Notepad's "Unicode", and what PowerShell's `>` writes."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise SetupError(f"{name} is UTF-16 text: save it as UTF-8")
    if b"\r" in content.strip() and b"\n" not in content.strip():
        raise SetupError(f"{name} ends its lines with CR alone: save it with LF or CRLF")


def read_toml(path: Path, shape: type[T]) -> T:
    try:
        return TypeAdapter(shape).validate_python(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except ValidationError as error:
        raise _invalid(path, error) from None
    except UnicodeDecodeError:
        raise SetupError(f"{path} is not UTF-8 text: save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise SetupError(f"{path} is not TOML: {error}") from None


def read_json(path: Path, shape: type[T]) -> T:
    content = path.read_bytes()
    refuse_odd_text(path, content.replace(b"\r", b"\n"))  # to JSON, any line end is a space
    try:
        return TypeAdapter(shape).validate_json(content.decode("utf-8-sig", errors="replace"))
    except ValidationError as error:
        raise _invalid(path, error) from None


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
