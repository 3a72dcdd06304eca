"""The tool guard's cost beside awesome-agentguard's, and its false alarms: python benchmarks/guard.py [REAL_LOGS...]"""

import contextlib
import sys
import time
from collections import Counter

import agentguard

from groundtrace import HallucinationDetector, InputError, guard
from groundtrace.formats import read_paths
from groundtrace.tools.admissions import Admission, admission_in
from groundtrace.tools.learning import ProfileLearner
from groundtrace.tools.pairing import answered_calls
from groundtrace.tools.response import Response
from groundtrace.tools.signals import options_of

CALLS, ROUNDS = 2000, 25
SHARED_PROFILE = {
    "required_fields": ["temperature", "humidity", "conditions"],
    "response_patterns": [r'"temperature":\s*-?\d'],
}


def get_weather(city: str) -> dict:
    return {"city": city, "temperature": 18.4, "humidity": 61, "conditions": "light rain"}


def guarded(decorator, **profile):
    tool = decorator(detect_hallucination=True)(get_weather)
    if profile:
        tool.register_hallucination_profile(**SHARED_PROFILE, **profile)
    return tool


def outcome(tool):
    with contextlib.suppress(Exception):
        tool("Oslo")
        return "returns"
    return "raises"


def print_costs():
    # The tool is instant, so a minimum of 100 ms times the path that convicts, and one of 0 the path that passes.
    tools = {"unguarded": get_weather}
    for least in (0, 100):
        latency = {"expected_latency_ms": (least, 5000)}
        forbidden = [r'"temperature":\s*72\b']
        tools[f"groundtrace, profile from {least} ms"] = guarded(guard, **latency, forbidden_patterns=forbidden)
        tools[f"awesome-agentguard, profile from {least} ms"] = guarded(agentguard.guard, **latency)
    tools |= {"groundtrace, no profile": guarded(guard), "awesome-agentguard, no profile": guarded(agentguard.guard)}
    best = dict.fromkeys(tools, float("inf"))
    for _ in range(ROUNDS):
        for name, tool in tools.items():
            start = time.process_time()
            for _ in range(CALLS):
                try:  # noqa: SIM105 (suppress would be timed too)
                    tool("Oslo")
                except Exception:
                    pass
            best[name] = min(best[name], (time.process_time() - start) / CALLS)
    for name, seconds in best.items():
        print(f"{name:42} {seconds * 1e6:6.1f} µs  {outcome(tools[name])}")


def print_convictions(label, conversations, profiles, milliseconds, *, successes_only):
    detector, verdicts, by_tool = HallucinationDetector(settings={}), [], Counter()
    for conversation in conversations:
        for call, result in answered_calls(conversation.messages):
            if successes_only and (result.is_error or admission_in(Response(result.text)) is Admission.FAILURE):
                continue
            if call.name not in detector:
                detector.register_tool(call.name, **options_of(profiles.get(call.name)))
            took = result.duration_ms if successes_only and result.duration_ms is not None else milliseconds
            has_fields = call.name in profiles and bool(profiles[call.name].required_fields)
            verdicts.append((detector.verify(call.name, took, result.text).is_hallucinated, has_fields))
            by_tool[call.name] += verdicts[-1][0]
    convicted, covered = map(sum, zip(*verdicts, strict=True))
    coverage = f"; {covered:,} had required fields" if profiles else ""
    print(f"{label:42} {convicted} of {len(verdicts):,} ({convicted / len(verdicts):.2%}){coverage}")
    print(f"{'':42} by tool: {dict((+by_tool).most_common(5))}")


def print_false_alarms(paths):
    runs = list(read_paths(paths))
    for run in runs:
        if isinstance(run, InputError):
            raise run
    print_convictions("no profile, timed as instant", runs, {}, 0, successes_only=False)
    middle = len(runs) // 2
    splits = {
        "even runs, tested on odd": (runs[::2], runs[1::2]),
        "odd runs, tested on even": (runs[1::2], runs[::2]),
        "first half, tested on second": (runs[:middle], runs[middle:]),
        "second half, tested on first": (runs[middle:], runs[:middle]),
    }
    for name, (seen, unseen) in splits.items():
        learner = ProfileLearner()
        for run in seen:
            learner.add(run)
        print_convictions(f"learned on {name}", unseen, learner.profiles(), 0, successes_only=True)


if __name__ == "__main__":
    print_costs()
    if sys.argv[1:]:
        print_false_alarms(sys.argv[1:])
