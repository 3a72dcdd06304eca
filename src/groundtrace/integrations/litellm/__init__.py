"""LiteLLM's proxy: `guardrail: groundtrace.integrations.litellm.GroundingGuardrail`, with `mode: post_call`."""

from groundtrace.integrations.extras import needs

with needs("LiteLLM", "litellm"):
    from groundtrace.integrations.litellm.guardrail import GroundingGuardrail

__all__ = ["GroundingGuardrail"]
