"""Where a call's arguments break its tool's JSON Schema."""

import json
from functools import lru_cache
from typing import Any

# Formats, patterns and lengths are hints that providers do not enforce, and tools often ignore.
_BINDING = ("required", "type", "enum", "const")


def first_breach(schema: dict[str, Any], arguments: Any) -> tuple[str, str] | None:
    """The parameter, and what is wrong with it. An invalid schema, or one that refers elsewhere, binds nobody."""
    if not isinstance(arguments, dict):
        return None
    from referencing.exceptions import Unresolvable

    validator = _validator(json.dumps(schema, default=str))
    # Models send null for an optional parameter that they leave out.
    given = {name: value for name, value in arguments.items() if value is not None}
    try:
        error = (
            next((one for one in validator.iter_errors(given) if one.validator in _BINDING), None)
            if validator
            else None
        )
    except (Unresolvable, RecursionError):
        return None
    return error and (".".join(map(str, error.absolute_path)), error.message[:200])


@lru_cache(maxsize=512)
def _validator(text: str) -> Any:
    from jsonschema import Draft202012Validator, SchemaError, validators
    from referencing import Registry

    schema = json.loads(text)
    kind = (
        validators.validator_for(schema, default=Draft202012Validator)
        if isinstance(schema.get("$schema", ""), str)
        else None
    )
    try:
        if kind:
            kind.check_schema(schema)
    except SchemaError:
        return None
    # An empty registry fetches nothing.
    return kind and kind(schema, registry=Registry())
