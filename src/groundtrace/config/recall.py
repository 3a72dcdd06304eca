"""`[recall]`: the deployed model and its measured recall."""

from msgspec import Struct

# Where `harness probe` writes, and where `check` looks without being told. It starts at the settings' folder.
PROBE_FOLDER = ".groundtrace/probes"
PROFILE_NAME = "profile.json"


class RecallSettings(Struct, frozen=True):
    model: str | None = None
    """For transcripts that name no model."""
    profiles: tuple[str, ...] = ()
    """Profiles that `harness probe` wrote, or folders of them. The first that fits the model is used."""
