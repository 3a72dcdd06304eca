"""The one resolver: which fields or calls a claim may be about, and how each was found."""

from groundtrace.binding.binder import Binder, Recall
from groundtrace.binding.model import AbsentKey, Binding, How, Mention, Misplaced, Silence, Working

__all__ = ["AbsentKey", "Binder", "Binding", "How", "Mention", "Misplaced", "Recall", "Silence", "Working"]
