"""A program written against the first release still finds every name, parameter, command, flag and route."""

import importlib
import json
import os
from pathlib import Path

import pytest

from groundtrace.errors import MissingExtraError
from tests import surface

RELEASED = json.loads(Path(__file__).with_name("released_surface.json").read_text("utf-8"))


def takes_every_call(old, new):
    """Whether the parameters `new` take each call that `old` took, with the same defaults."""
    if old is None or new is None:
        return old is None
    (old_order, old_defaults), (new_order, new_defaults) = _split(old), _split(new)
    return (
        new_order[: len(old_order)] == old_order
        and all(name in new_defaults and default in ("", new_defaults[name]) for name, default in old_defaults.items())
        and all(default or name in old_defaults or name.startswith("*") for name, default in new_defaults.items())
    )


def _split(parameters):
    positional = [word.partition("=")[0] for word in parameters.partition("*")[0].split()]
    return positional, dict(word.partition("=")[::2] for word in parameters.split() if word != "*")


def lost(old, new):
    """The commands or routes that are gone, lack a word that they had, or demand a new one."""

    def is_kept(name):
        had, has = set(old[name].split()), set(new[name].split())
        return all(word in has or word.endswith("!") for word in had) and not any(w.endswith("!") for w in has - had)

    return {name: (old[name], new.get(name)) for name in old if name not in new or not is_kept(name)}


@pytest.mark.parametrize("module", RELEASED["library"])
def test_the_library(module):
    try:
        importlib.import_module(module)
    except MissingExtraError:
        if os.environ.get("REQUIRE_FRAMEWORKS"):
            raise
        pytest.skip("its framework is not installed")
    old = RELEASED["library"][module]
    new = surface.names(module, None if module in surface.EXPORTING else [name for name in old if "." not in name])
    assert {
        name: (old[name], new.get(name, "gone"))
        for name in old
        if name not in new or not takes_every_call(old[name], new[name])
    } == {}


def test_the_commands():
    assert lost(RELEASED["commands"], surface.commands()) == {}


def test_the_routes():
    pytest.importorskip("groundtrace.server.web.app", exc_type=ImportError)
    assert lost(RELEASED["routes"], surface.routes()) == {}


@pytest.mark.parametrize(
    ("new", "kept"),
    [
        ("a b=1 * c=None", True),
        ("a=0 b=1 d=2 c=None **more", True),
        ("b=1 a * c=None", False),
        ("a * b=1 c=None", False),
        ("a b=2 * c=None", False),
        ("a b=1 * c", False),
        ("a b=1", False),
        ("a b=1 * c=None d", False),
    ],
)
def test_a_changed_signature_would_be_noticed(new, kept):
    assert takes_every_call("a b=1 * c=None", new) is kept


@pytest.mark.parametrize(
    ("new", "kept"), [({"x": "--a --b --c"}, True), ({"x": "--a"}, False), ({"x": "--a --b --b!"}, False), ({}, False)]
)
def test_a_changed_command_would_be_noticed(new, kept):
    assert (lost({"x": "--a --a! --b"}, new) == {}) is kept
