"""The only tokeniser, sentence splitter, negation and modality: all that knows English."""

from groundtrace.text.doc import Clause, Doc, Line, Sentence
from groundtrace.text.lexicon import Word
from groundtrace.text.modality import Modality
from groundtrace.text.tokens import Token

__all__ = ["Clause", "Doc", "Line", "Modality", "Sentence", "Token", "Word"]
