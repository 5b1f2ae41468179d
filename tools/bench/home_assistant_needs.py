"""Prints what pip must install for Home Assistant to start without the internet. Run it with that Python."""

import ast
import json
from importlib import resources

from homeassistant.const import Platform

source = resources.files("homeassistant")
[always_loaded] = (
    statement.value
    for statement in ast.parse((source / "bootstrap.py").read_text()).body
    if isinstance(statement, ast.Assign) and ast.unparse(statement.targets[0]) == "DEFAULT_INTEGRATIONS"
)
named = [node.value for node in ast.walk(always_loaded) if isinstance(node, ast.Constant)]
integrations, requirements = [*named, *Platform, "homeassistant", "isal", "mqtt", "recorder"], set()
for name in integrations:  # The list grows while it is walked.
    if (path := source / "components" / name / "manifest.json").is_file():
        manifest = json.loads(path.read_text())
        requirements.update(manifest.get("requirements", ()))
        integrations += {*manifest.get("dependencies", ()), *manifest.get("after_dependencies", ())} - {*integrations}
print(*sorted(requirements), sep="\n")
