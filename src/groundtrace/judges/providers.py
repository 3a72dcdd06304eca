"""From a model's name to its provider's OpenAI-compatible endpoint and key."""

import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from groundtrace.errors import SettingsError

OWN_KEY_VARIABLE = "GROUNDTRACE_API_KEY"


@dataclass(frozen=True)
class Provider:
    url: str
    key_variables: tuple[str, ...] = ()
    families: tuple[str, ...] = ()
    """How the names of its own models begin; those need no prefix."""


_GOOGLE = Provider(
    "https://generativelanguage.googleapis.com/v1beta/openai", ("GEMINI_API_KEY", "GOOGLE_API_KEY"), ("gemini-",)
)
PROVIDERS = {
    "openai": Provider("https://api.openai.com/v1", ("OPENAI_API_KEY",), ("gpt-", "chatgpt-", "o1", "o3", "o4")),
    "anthropic": Provider("https://api.anthropic.com/v1", ("ANTHROPIC_API_KEY",), ("claude-",)),
    "gemini": _GOOGLE,
    "google": _GOOGLE,
    "mistral": Provider("https://api.mistral.ai/v1", ("MISTRAL_API_KEY",), ("mistral-", "ministral-", "magistral-")),
    "deepseek": Provider("https://api.deepseek.com/v1", ("DEEPSEEK_API_KEY",), ("deepseek-",)),
    "xai": Provider("https://api.x.ai/v1", ("XAI_API_KEY",), ("grok-",)),
    "groq": Provider("https://api.groq.com/openai/v1", ("GROQ_API_KEY",)),
    "together": Provider("https://api.together.xyz/v1", ("TOGETHER_API_KEY",)),
    "openrouter": Provider("https://openrouter.ai/api/v1", ("OPENROUTER_API_KEY",)),
    "ollama": Provider("http://127.0.0.1:11434/v1"),
}


@dataclass(frozen=True)
class Endpoint:
    model: str
    url: str = field(repr=False)
    key: str | None = field(repr=False)
    key_variable: str
    """Where the user should put a key."""
    is_openai: bool = False

    @property
    def host(self) -> str:
        """The address without any password or query, fit for a message."""
        return urlsplit(self.url).netloc.rpartition("@")[2]

    def redact(self, text: str) -> str:
        for secret in (self.key, urlsplit(self.url).password):
            # Local servers take placeholders such as "none", which must not be cut out of ordinary replies.
            if secret and len(secret) >= 8:
                text = text.replace(secret, "[key]")
        return text


def resolve(name: str, url: str | None = None, key: str | None = None) -> Endpoint:
    """Where to ask for the model `name`. A provider's key is sent only to that provider."""
    if not name.strip():
        raise SettingsError("the model's name is empty; give one such as gemini-2.5-pro")
    if url is not None:
        return Endpoint(name, _base_url(url), _key(key, (OWN_KEY_VARIABLE,)), OWN_KEY_VARIABLE)
    provider, model = _provider_of(name)
    key = _key(key, provider.key_variables)
    if provider.key_variables and not key:
        raise SettingsError(f"{name} needs a key: set {' or '.join(provider.key_variables)}")
    is_openai = provider is PROVIDERS["openai"]
    address = (is_openai and os.environ.get("OPENAI_BASE_URL")) or provider.url
    return Endpoint(model, address, key, (*provider.key_variables, OWN_KEY_VARIABLE)[0], is_openai)


def served_name(name: str) -> str:
    """What its provider calls the model. A name that no provider is known for is some server's own."""
    prefix, _, model = name.partition("/")
    return model if model and prefix.lower() in PROVIDERS else name


def _provider_of(name: str) -> tuple[Provider, str]:
    prefix, _, model = name.partition("/")
    if model and prefix.lower() in PROVIDERS:
        return PROVIDERS[prefix.lower()], model
    for provider in PROVIDERS.values():
        if not model and name.startswith(provider.families):
            return provider, name
    raise SettingsError(
        f"no provider is known for the model {name!r}. Write PROVIDER/MODEL with one of {', '.join(PROVIDERS)}, "
        "or give the URL of an OpenAI-compatible server"
    )


def _key(given: str | None, variables: tuple[str, ...]) -> str | None:
    key = (given or next((os.environ[name] for name in variables if os.environ.get(name)), "")).strip()
    # An HTTP library that rejects a header quotes it in the error.
    if not (key.isascii() and key.isprintable()):
        raise SettingsError("the API key holds a line break or a character outside ASCII; copy it again")
    return key or None


def _base_url(url: str) -> str:
    try:
        parts = urlsplit(url.strip())
        valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise SettingsError("the model's URL must look like http://127.0.0.1:8080/v1")
    if parts.query:
        raise SettingsError(f"the model's URL cannot have a query; a key belongs in {OWN_KEY_VARIABLE}")
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    return parts._replace(path=path or "/v1").geturl()
