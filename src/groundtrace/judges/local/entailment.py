"""An entailment model on the CPU: how likely a premise makes a statement."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer
from transformers.utils import logging

from groundtrace.errors import SettingsError
from groundtrace.judges.replies import excerpt

_MOST_TOKENS = 256
_BATCH_TOKENS = 1500


class Odds(NamedTuple):
    entailed: float
    contradicted: float
    """Always 0 from a model that only tells entailed from not."""
    tokens: int = 0


class EntailmentModel:
    def __init__(self, name: str) -> None:
        """`name` is a model on the Hugging Face hub, or a folder."""
        folder = Path(name).expanduser()
        if not folder.is_dir() and (folder.exists() or name.startswith((".", "/", "~")) or name.count("/") > 1):
            raise SettingsError(f"{name} is not a folder; give one that holds config.json, a tokenizer and weights")
        try:
            self._tokenizer, self._model = _load(str(folder) if folder.is_dir() else name)
        # The hub's client, the tokenizer and the weights' reader share no base class.
        except Exception as error:
            raise SettingsError(
                f"the entailment model {name} could not be loaded: {excerpt(str(error), 200)} "
                "Check the name and the network, or download it elsewhere and use local:FOLDER"
            ) from error
        labels = {label.lower(): position for position, label in self._model.config.id2label.items()}
        entailed = next((n for label, n in labels.items() if label.startswith("entail")), None)
        self._contradicted = next((n for label, n in labels.items() if label.startswith("contradict")), None)
        if entailed is None:
            raise SettingsError(
                f"{name} is not an entailment model: its labels are {', '.join(labels)}, and none is 'entailment'"
            )
        self._entailed: int = entailed
        self._word_vectors = self._model.get_input_embeddings().weight.detach()
        self._centre = self._word_vectors[::16].float().mean(0)
        # A tokenizer cannot be shared among threads, and one batch already uses every core.
        self._running = threading.Lock()

    def odds(self, pairs: Sequence[tuple[str, str]]) -> list[Odds]:
        """For each (premise, statement)."""
        if not pairs:
            return []
        found: dict[int, Odds] = {}
        with self._running, torch.inference_mode():
            lengths = [len(ids) for ids in self._encode(pairs)["input_ids"]]
            for batch in _batches(lengths):
                inputs = self._encode([pairs[n] for n in batch], padding=True, return_tensors="pt")
                for n, row in zip(batch, self._model(**inputs).logits.float().softmax(-1).tolist(), strict=True):
                    against = 0.0 if self._contradicted is None else row[self._contradicted]
                    found[n] = Odds(row[self._entailed], against, lengths[n])
        return [found[n] for n in range(len(pairs))]

    def likeness(self, words: Sequence[str], others: Sequence[str]) -> list[list[float]]:
        """The cosine of each word with each other, from the model's own word vectors. It runs no layer."""
        if not (words and others):
            return [[] for _ in words]
        with self._running, torch.inference_mode():
            table: list[list[float]] = (self._vectors(words) @ self._vectors(others).T).tolist()
        return table

    def _encode(self, pairs: Sequence[tuple[str, str]], **options: Any) -> Any:
        # Logs that were cut in the middle of an emoji hold lone surrogates, which the tokenizer rejects.
        premises, statements = ([pair[n].encode(errors="replace").decode() for pair in pairs] for n in (0, 1))
        return self._tokenizer(premises, statements, truncation=True, max_length=_MOST_TOKENS, **options)

    def _vectors(self, words: Sequence[str]) -> torch.Tensor:
        # The space makes it a whole word for tokenizers that tell "pool" from " pool".
        pieces = self._tokenizer([f" {word}" for word in words], add_special_tokens=False)["input_ids"]
        flat = torch.tensor([piece for word in pieces for piece in word], dtype=torch.long)
        starts = torch.tensor([0, *accumulate(map(len, pieces[:-1]))])
        means = torch.nn.functional.embedding_bag(flat, self._word_vectors, starts, mode="mean")
        return torch.nn.functional.normalize(means.float() - self._centre)


def _load(name: str) -> tuple[Any, Any]:
    try:
        # A model that is on disk is used without a word to the hub.
        with _quietly():
            return _read(name, local_files_only=True)
    except (OSError, ValueError):
        return _read(name, local_files_only=False)


def _read(name: str, *, local_files_only: bool) -> tuple[Any, Any]:
    options = {"local_files_only": local_files_only, "trust_remote_code": False}
    model = AutoModelForSequenceClassification.from_pretrained(name, dtype=_fastest_type(), **options)
    return AutoTokenizer.from_pretrained(name, **options), model.eval()


def _fastest_type() -> torch.dtype:
    """bfloat16 is several times faster where the processor has it, and far slower where it is emulated."""
    return torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32


def _batches(lengths: list[int]) -> Iterator[list[int]]:
    """Positions, grouped by length so that little of a batch is padding."""
    batch: list[int] = []
    for position in sorted(range(len(lengths)), key=lengths.__getitem__):
        length = lengths[position]
        if batch and (length * (len(batch) + 1) > _BATCH_TOKENS or (length - lengths[batch[0]]) * len(batch) > 200):
            yield batch
            batch = []
        batch.append(position)
    yield batch


@contextmanager
def _quietly() -> Iterator[None]:
    """Only a download is worth a progress bar."""
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
