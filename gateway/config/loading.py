"""Reading the configuration file, and the secrets beside it."""

import io
import re
from functools import cache
from pathlib import Path

import yaml

from gateway.config.checks import contradictions
from gateway.config.nodes import MAX_ENTRIES, NodeReader, TooManyEntriesError, suggestion
from gateway.config.settings import Config
from gateway.model.errors import InputError

SECRETS_FILE = "secrets.yaml"
MAX_BYTES = 256 * 1024
_USERS_TEXT = re.compile(r"""(?:(?<=alias)|(?<=anchor)|(?<=handle)|(?<=character)|(?<=but found)) ('[^']*'|"[^"]*")""")


def load_config(path: Path) -> Config:
    """Raises one `InputError` that lists every problem with its file and line."""
    return parse_config(_read(path), path)


def parse_config(content: bytes, path: Path, secrets: Path | None = None) -> Config:
    """`path` names the file in errors. Relative paths start from its folder, where the secrets are by default."""
    secrets_path = secrets or path.with_name(SECRETS_FILE)

    @cache
    def secret_nodes() -> dict[str, yaml.Node] | InputError:
        try:
            return _read_secrets(secrets_path)
        except InputError as error:
            return error

    def secret(name: str) -> str:
        if isinstance(nodes := secret_nodes(), InputError):
            raise LookupError(str(nodes))
        if (node := nodes.get(name)) is None:
            # A name without a value may be a secret that has slipped onto its own line.
            names = [each for each, value in nodes.items() if value.value]
            raise LookupError(f"{secrets_path} has no '{name}'.{suggestion(name, names)}")
        if not isinstance(node, yaml.ScalarNode) or node.tag.startswith("!") or not node.value:
            raise LookupError(f"{secrets_path}:{node.start_mark.line + 1}: give '{name}' a value, in quotes.")
        return str(node.value)

    root = _compose(content, path)
    if root is None:
        raise InputError(f"{path}:1: the file is empty; it needs 'home' and 'devices'.")
    reader = NodeReader(path.absolute().parent, secret)
    try:
        config: Config = reader.read(root, Config, ())
    except TooManyEntriesError:
        raise InputError(f"{path}: more than {MAX_ENTRIES:,} settings, counting each use of an alias.") from None
    for place, cause in contradictions(reader.sections, all_read=not reader.problems):
        # A setting that could not be read is not also missing.
        if not any(f"'{name}'" in cause for name in reader.unread_beside(place)):
            reader.refuse(place, cause)
    if reader.problems:
        problems = "\n".join(f"{path}:{line}: {problem}" for line, problem in sorted(set(reader.problems)))
        raise InputError(problems + _pasted_spaces(content, path))
    return config


def _pasted_spaces(content: bytes, path: Path) -> str:
    """Text copied from a web page may hold spaces that look ordinary and that YAML takes for letters."""
    before, found, _ = content.partition("\N{NO-BREAK SPACE}".encode())
    line = before.count(b"\n") + 1
    return f"\n{path}:{line}: holds a no-break space, as pasted text may; type an ordinary one." if found else ""


def _read_secrets(path: Path) -> dict[str, yaml.Node]:
    root = _compose(_read(path), path)
    if not isinstance(root, yaml.MappingNode):
        raise InputError(f"{path}: expected lines of 'name: value'.")
    nodes = {}
    for key, value in root.value:
        if not isinstance(key, yaml.ScalarNode) or key.value in nodes:
            raise InputError(f"{path}:{key.start_mark.line + 1}: each name must be text, and given once.")
        nodes[key.value] = value
    return nodes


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
        cause = _USERS_TEXT.sub("", f"{error.problem}{began}")
        hint = " Put a value that begins with a symbol in single quotes." * (cause != f"{error.problem}{began}")
        raise InputError(f"{path}:{line}: not valid YAML: {cause}.{hint}{_pasted_spaces(content, path)}") from None
    except yaml.reader.ReaderError as error:
        line = content.count(b"\n", 0, error.position) + 1
        raise InputError(f"{path}:{line}: a character cannot be read; save the file as UTF-8.") from None
    except (ValueError, OverflowError):
        raise InputError(f"{path}: not valid YAML: an escape after a backslash is out of range.") from None
    except RecursionError:
        raise InputError(f"{path}: nested too deeply to be a configuration file.") from None
    return node
