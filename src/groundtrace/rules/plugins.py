"""The user's own rules, named in the settings as `module:Class` or `path/to/file.py:Class`."""

import importlib
import importlib.util
import sys
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType

from groundtrace.config import Settings
from groundtrace.errors import SettingsError
from groundtrace.findings import JUDGES_RULE
from groundtrace.rules.base import Rule


def all_rules(settings: Settings, built_in: Iterable[Rule], given: Iterable[Rule]) -> tuple[Rule, ...]:
    """Every rule, in the order in which they report. Raises `SettingsError` on a name that none of them has."""
    rules = (*built_in, *(_load(spec, Path(settings.folder)) for spec in settings.plugins), *map(_as_rule, given))
    names = [rule.name for rule in rules]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise SettingsError(f"two rules are named {twice!r}; give yours another name")
    valid = dict.fromkeys([*names, JUDGES_RULE])
    for name in [*settings.rules, *(ignore.rule for ignore in settings.ignore if ignore.rule)]:
        if name not in valid:
            raise SettingsError(f"unknown rule {name!r} in the settings. The rules are: {', '.join(valid)}")
    return rules


def _load(spec: str, folder: Path) -> Rule:
    place, _, name = spec.rpartition(":")
    if not place:
        raise SettingsError(f"plugin {spec!r} must be written as 'module:Class' or 'file.py:Class'")
    try:
        return _as_rule(getattr(_module(place, folder), name))
    except SettingsError:
        raise
    except Exception as error:
        raise SettingsError(f"plugin {spec!r} could not be loaded: {type(error).__name__}: {error}") from error


def _module(place: str, folder: Path) -> ModuleType:
    """A module beside the settings file is found without being installed."""
    path = folder / (place if place.endswith(".py") else f"{place.replace('.', '/')}.py")
    if not place.endswith(".py") and (place in sys.modules or not path.is_file()):
        return importlib.import_module(place)
    spec = importlib.util.spec_from_file_location(f"groundtrace_plugin_{path.stem}", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _as_rule(given: object) -> Rule:
    rule = given() if isinstance(given, type) and issubclass(given, Rule) else given
    if not isinstance(rule, Rule) or not isinstance(getattr(rule, "name", None), str):
        raise SettingsError(f"{given!r} is not a rule: subclass groundtrace.Rule and give it a `name`")
    return rule
