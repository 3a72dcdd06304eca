import asyncio
import functools
import inspect
import pickle
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import groundtrace
from groundtrace import HallucinationError, HallucinationWarning, SettingsError, guard
from groundtrace.tools.signals import Verifier

FAKE = "John Doe, 123 Main St"


@guard(detect_hallucination=True)
def echo(value: object, *, flag: bool = False) -> object:
    """Gives it back."""
    return value


def test_an_unprofiled_guard_raises_with_the_result():
    assert echo({"name": "Ines Okafor"}) == {"name": "Ines Okafor"}
    with pytest.raises(HallucinationError, match="echo looks fabricated") as caught:
        echo(FAKE)
    assert caught.value.result.response == FAKE
    assert pickle.loads(pickle.dumps(caught.value)).result.signals == ["latency_anomaly", "forbidden_pattern"]


def test_the_function_looks_the_same():
    assert (echo.__name__, echo.__doc__) == ("echo", "Gives it back.")
    assert str(inspect.signature(echo)) == "(value: object, *, flag: bool = False) -> object"
    assert pickle.loads(pickle.dumps(echo)) is echo


def test_profiles_add_up_from_settings_options_and_registration():
    tool = guard(settings={"tools": {"t": {"required_fields": ["a"]}}}, name="t", forbidden_patterns=["7"])(lambda v: v)
    tool.register_hallucination_profile(expected_latency_ms=(1e6, 1e7))
    with pytest.raises(HallucinationError) as caught:
        tool({"b": 7})
    assert caught.value.result.signals == ["latency_anomaly", "missing_fields", "forbidden_pattern"]


def test_warn_points_at_the_caller():
    with pytest.warns(HallucinationWarning) as caught:
        assert guard(on_hallucination="warn")(lambda: FAKE)() == FAKE
    assert caught[0].filename == __file__


def test_annotate_leaves_the_tools_own_object_alone():
    record = {"name": FAKE}
    assert "looks fabricated" in guard(on_hallucination="annotate")(lambda: record)()["groundtrace_warning"]
    assert record == {"name": FAKE}


def test_callbacks_sync_and_async():
    seen = []

    async def note(result):
        seen.append(result.tool)

    @guard(on_hallucination=note)
    async def later():
        return FAKE

    assert guard(on_hallucination=seen.append)(lambda: FAKE)() == asyncio.run(later()) == FAKE
    assert (seen[0].is_hallucinated, seen[1]) == (True, "later")


def test_async_time_includes_the_wait():
    @guard(expected_latency_ms=(20, 60_000))
    async def fetch(wait):
        await asyncio.sleep(wait)
        return 1

    assert inspect.iscoroutinefunction(fetch)
    assert asyncio.run(fetch(0.03)) == 1


def test_generators_keep_their_protocol_and_are_judged_at_the_end():
    @guard
    def talk():
        try:
            yield (yield "John Doe, ")
        except KeyError:
            yield "123 Main St"

    assert inspect.isgeneratorfunction(talk)
    stream = talk()
    assert [next(stream), stream.send("of "), stream.throw(KeyError())] == ["John Doe, ", "of ", "123 Main St"]
    with pytest.raises(HallucinationError):
        next(stream)


def test_the_consumers_time_is_not_the_generators():
    @guard(expected_latency_ms=(200, 60_000))
    async def rows():
        yield 1

    async def consume():
        async for _ in rows():
            await asyncio.sleep(0.25)

    assert inspect.isasyncgenfunction(rows)
    with pytest.raises(HallucinationError, match="under the declared 200 ms"):
        asyncio.run(consume())


def test_methods_of_every_kind():
    class Shop:
        @guard
        def own(self, value):
            return value

        @guard
        @classmethod
        def shared(cls, value):
            return value

        @staticmethod
        @guard
        def free(value):
            return value

    Shop().own.register_hallucination_profile(required_fields=["id"])
    assert [Shop().own({"id": 1}), Shop.shared(2), Shop.free(3)] == [{"id": 1}, 2, 3]
    for call in (lambda: Shop().own({"x": 1}), lambda: Shop.shared(FAKE), guard(functools.partial(str, FAKE))):
        with pytest.raises(HallucinationError):
            call()


def test_the_tools_own_exception_passes_through():
    error = KeyError("gone")

    @guard
    def fail():
        raise error

    with pytest.raises(KeyError) as caught:
        fail()
    assert caught.value is error


def test_threads_keep_their_own_clocks():
    @guard(expected_latency_ms=(20, 60_000))
    def slow(number):
        time.sleep(0.025)
        return number

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(slow, range(32))) == list(range(32))


def test_a_crash_is_logged_unless_failing_closed(monkeypatch, caplog):
    monkeypatch.setattr(Verifier, "verify", lambda *_: 1 / 0)
    assert guard(lambda: FAKE)() == FAKE
    assert "could not verify" in caplog.text
    with pytest.raises(ZeroDivisionError):
        guard(fail_closed=True)(lambda: FAKE)()


def test_misuse_is_explained():
    with pytest.raises(SettingsError, match="Did you mean 'warn'"):
        guard(on_hallucination="warning")(len)
    with pytest.raises(SettingsError, match="would never apply"):
        guard(detect_hallucination=False)(len).register_hallucination_profile(cached=True)


def test_every_public_name_loads_and_none_loads_early():
    assert all(getattr(groundtrace, name) for name in groundtrace.__all__)
    code = "import sys, groundtrace; print(sorted(m for m in sys.modules if m.startswith('groundtrace')))"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert loaded.strip() == "['groundtrace', 'groundtrace.errors']"
