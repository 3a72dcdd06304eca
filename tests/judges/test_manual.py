"""docs/judges.md is true: its example runs, and it names every option and provider."""

import inspect
import re
from pathlib import Path

from groundtrace.judges import LlmModel
from groundtrace.judges.providers import PROVIDERS

MANUAL = (Path(__file__).parents[2] / "docs/judges.md").read_text("utf-8")


def test_the_example_builds_a_checker():
    [example] = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
    names = {}
    exec(example, names)
    assert names["model"].max_calls == 500
    assert names["model"].usage.calls == 0


def test_every_option_and_provider_is_named():
    options = [f"`{name}`" for name in inspect.signature(LlmModel).parameters if name != "model"]
    keys = [f"`{variable}`" for provider in PROVIDERS.values() for variable in provider.key_variables]
    assert [word for word in (*options, *keys, *(f"`{name}/…`" for name in PROVIDERS)) if word not in MANUAL] == []
