"""Reading the configuration file, and the secrets beside it."""

import io
from functools import cache
from pathlib import Path

import yaml

from gateway.config.checks import contradictions
from gateway.config.nodes import NodeReader, suggestion
from gateway.config.settings import Config
from gateway.model.errors import InputError

SECRETS_FILE = "secrets.yaml"
MAX_BYTES = 256 * 1024


def load_config(path: Path) -> Config:
    """Raises one `InputError` that lists every problem with its file and line."""
    return parse_config(_read(path), path)


def parse_config(content: bytes, path: Path, secrets: Path | None = None) -> Config:
    """`path` names the file in errors. Relative paths start from its folder, where the secrets are by default."""
    secrets_path = secrets or path.with_name(SECRETS_FILE)

    @cache
    def secret_nodes() -> dict[str, yaml.Node]:
        root = _compose(_read(secrets_path), secrets_path)
        if not isinstance(root, yaml.MappingNode):
            raise InputError(f"{secrets_path}: expected lines of 'name: value'.")
        names = [str(key.value) for key, _ in root.value]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise InputError(f"{secrets_path}: '{repeated[0]}' is given twice.")
        return {str(key.value): value for key, value in root.value}

    def secret(name: str) -> str:
        try:
            node = secret_nodes().get(name)
        except InputError as error:
            raise LookupError(str(error)) from None
        if node is None:
            raise LookupError(f"{secrets_path} has no '{name}'.{suggestion(name, secret_nodes())}")
        if not isinstance(node, yaml.ScalarNode) or node.tag.startswith("!") or not node.value:
            raise LookupError(f"{secrets_path}:{node.start_mark.line + 1}: give '{name}' a value, in quotes.")
        return str(node.value)

    root = _compose(content, path)
    if root is None:
        raise InputError(f"{path}:1: the file is empty; it needs 'home' and 'devices'.")
    reader = NodeReader(path.absolute().parent, secret)
    config: Config = reader.read(root, Config, ())
    for place, cause in contradictions(reader.sections, all_read=not reader.problems):
        reader.refuse(place, cause)
    if reader.problems:
        raise InputError("\n".join(f"{path}:{line}: {problem}" for line, problem in sorted(set(reader.problems))))
    return config


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"{path}: larger than {MAX_BYTES // 1024} KiB, so this is no configuration file.")
    return content


def _compose(content: bytes, path: Path) -> yaml.Node | None:
    # PyYAML's own messages quote the line, which may hold a password.
    try:
        node: yaml.Node | None = yaml.compose(io.BytesIO(content), yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        if "'\\t'" in str(error.problem):
            raise InputError(f"{path}:{line}: YAML allows no tab here; use spaces.") from None
        began = f" ({error.context} from line {error.context_mark.line + 1})" if error.context_mark else ""
        raise InputError(f"{path}:{line}: not valid YAML: {error.problem}{began}.") from None
    except yaml.reader.ReaderError as error:
        line = content.count(b"\n", 0, error.position) + 1
        raise InputError(f"{path}:{line}: a character cannot be read; save the file as UTF-8.") from None
    except RecursionError:
        raise InputError(f"{path}: nested too deeply to be a configuration file.") from None
    return node
