"""`@guard`: verifies what a tool returns, and records that it ran."""

import inspect
import logging
import warnings
from collections.abc import Callable, Mapping
from typing import Any, Literal, ParamSpec, Protocol, TypeVar, Unpack, overload

from groundtrace.config import SettingsLike, load_settings, unknown_name
from groundtrace.errors import SettingsError
from groundtrace.tools.executions import GUARDED_TOOLS, is_recording, note_execution
from groundtrace.tools.signals import ProfileOptions, Verifier, options_of
from groundtrace.tools.verdict import HallucinationError, HallucinationWarning, VerificationResult
from groundtrace.tools.wrapping import Arguments, is_async, observed

P = ParamSpec("P")
R = TypeVar("R", covariant=True)
Reaction = Literal["raise", "warn", "annotate"] | Callable[[VerificationResult], object]

REACTIONS = ["raise", "warn", "annotate"]
ANNOTATION_KEY = "groundtrace_warning"

log = logging.getLogger("groundtrace")


class GuardedTool(Protocol[P, R]):
    __name__: str

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R: ...

    def __get__(self, instance: object, owner: type | None = None) -> "GuardedTool[..., R]": ...

    def register_hallucination_profile(self, **profile: Unpack[ProfileOptions]) -> None:
        """Say what a real result looks like. Options that are not given keep their values."""


class _Decorator(Protocol):
    def __call__(self, function: Callable[P, R], /) -> GuardedTool[P, R]: ...


class ToolGuard:
    """Watches one tool: judges each result, reacts to a conviction, and records what the caller got."""

    def __init__(
        self, name: str, options: Mapping[str, Any], reaction: Reaction | None, fail_closed: bool = False
    ) -> None:
        if not (reaction is None or callable(reaction) or reaction in REACTIONS):
            raise SettingsError(f"{unknown_name('on_hallucination', str(reaction), REACTIONS)}, or a function")
        self.parameters: list[str] = []
        self._name, self._reaction, self._fail_closed = name, reaction, fail_closed
        self._options, self._verifier = dict(options), Verifier(name, options)

    def register(self, **profile: Any) -> None:
        if self._reaction is None:
            raise SettingsError(f"{self._name} has detect_hallucination=False, so a profile would never apply")
        self._verifier = Verifier(self._name, self._options | profile)
        self._options |= profile

    def returned(self, arguments: Arguments, value: Any, milliseconds: float) -> Any:
        conviction = self._conviction(value, milliseconds)
        if conviction and callable(self._reaction):
            self._record(arguments, value, None, milliseconds)
            self._reaction(conviction)
            return value
        return self._deliver(arguments, value, milliseconds, conviction)

    async def returned_async(self, arguments: Arguments, value: Any, milliseconds: float) -> Any:
        conviction = self._conviction(value, milliseconds)
        if conviction and callable(self._reaction):
            self._record(arguments, value, None, milliseconds)
            if inspect.isawaitable(work := self._reaction(conviction)):
                await work
            return value
        return self._deliver(arguments, value, milliseconds, conviction)

    def raised(self, arguments: Arguments, error: BaseException, milliseconds: float) -> None:
        self._record(arguments, None, error, milliseconds)

    def abandoned(self, arguments: Arguments, value: Any, milliseconds: float) -> None:
        self._record(arguments, value, None, milliseconds)

    def _conviction(self, value: Any, milliseconds: float) -> VerificationResult | None:
        if self._reaction is None:
            return None
        try:
            result = self._verifier.verify(value, milliseconds)
        except Exception:
            if self._fail_closed:
                raise
            log.exception("could not verify a result of %s, so it was let through", self._name)
            return None
        return result if result.is_hallucinated else None

    def _deliver(
        self, arguments: Arguments, value: Any, milliseconds: float, conviction: VerificationResult | None
    ) -> Any:
        if conviction and self._reaction == "raise":
            error = HallucinationError(conviction)
            self._record(arguments, None, error, milliseconds)
            raise error
        if conviction and self._reaction == "annotate":
            value = _annotated(value, f"{conviction} Do not present it as fact.")
        self._record(arguments, value, None, milliseconds)
        if conviction and self._reaction == "warn":
            warnings.warn(HallucinationWarning(conviction), stacklevel=4)
        return value

    def _record(self, arguments: Arguments, value: Any, error: BaseException | None, milliseconds: float) -> None:
        if not is_recording():
            return
        try:
            named = dict(zip(self.parameters, arguments[0], strict=False)) | arguments[1]
            note_execution(self._name, named, value, error, milliseconds)
        except Exception:
            if self._fail_closed and error is None:
                raise
            log.exception("could not record a run of %s", self._name)


def _annotated(value: Any, warning: str) -> Any:
    if isinstance(value, str):
        return f"{value}\n\n[{ANNOTATION_KEY}] {warning}"
    return {**(value if isinstance(value, Mapping) else {"result": value}), ANNOTATION_KEY: warning}


@overload
def guard(function: Callable[P, R], /) -> GuardedTool[P, R]: ...
@overload
def guard(
    *,
    detect_hallucination: bool = True,
    on_hallucination: Reaction = "raise",
    name: str | None = None,
    fail_closed: bool = False,
    settings: SettingsLike = None,
    **profile: Unpack[ProfileOptions],
) -> _Decorator: ...
def guard(
    function: Any = None,
    /,
    *,
    detect_hallucination: bool = True,
    on_hallucination: Reaction = "raise",
    name: str | None = None,
    fail_closed: bool = False,
    settings: SettingsLike = None,
    **profile: Any,
) -> Any:
    """Guard a tool against fabricated results. Put it directly on the function, under any framework's decorator.

    The profile comes from the settings, then from the options here, then from `register_hallucination_profile`.
    With `detect_hallucination=False` the tool's runs are only recorded, for `record_executions`.
    """

    def decorate(target: Any) -> Any:
        if isinstance(target, staticmethod | classmethod):
            return type(target)(decorate(target.__func__))
        if not (inspect.isroutine(target) or (callable(target) and not hasattr(target, "description"))):
            raise SettingsError(
                f"@guard takes a function, not {type(target).__name__}. Put it under the framework's tool decorator"
            )
        tool = name or getattr(getattr(target, "func", target), "__name__", type(target).__name__)
        if callable(on_hallucination) and is_async(on_hallucination) and not _runs_async(target):
            raise SettingsError(f"{tool} is not async, so its on_hallucination callback cannot be")
        options = options_of(load_settings(settings).tools.get(tool))
        watcher = ToolGuard(tool, options, on_hallucination if detect_hallucination else None, fail_closed)
        if profile:
            watcher.register(**profile)
        watcher.parameters = _positional_parameters(target)
        wrapper: Any = observed(target, watcher)
        wrapper.register_hallucination_profile = watcher.register
        GUARDED_TOOLS.add(tool)
        return wrapper

    return decorate if function is None else decorate(function)


def _runs_async(function: Callable[..., Any]) -> bool:
    return is_async(function) or inspect.isasyncgenfunction(function)


def _positional_parameters(function: Callable[..., Any]) -> list[str]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except (ValueError, TypeError):
        return []
    return [parameter.name for parameter in parameters if parameter.kind <= parameter.POSITIONAL_OR_KEYWORD]
