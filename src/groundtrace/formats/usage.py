"""The model's name and the prompt's size, wherever a provider notes them."""

from groundtrace.formats.shapes import Fields, count, fields, first, label

# Anthropic and Bedrock count the cached part of a prompt apart from the rest.
_CACHED = ("cachereadinputtokens", "cachecreationinputtokens", "cachewriteinputtokens")


def input_tokens(reply: Fields) -> int | None:
    if (noted := first(reply, "usage", "usagemetadata", "metrics")) is None:
        return None
    usage = fields(noted)
    tokens = count(first(usage, "inputtokens", "prompttokens", "prompttokencount", "requesttokens"))
    return None if tokens is None else tokens + sum(count(usage.get(name)) or 0 for name in _CACHED)


def model_name(body: Fields) -> str | None:
    for source in (body, fields(body.get("responsemetadata")), fields(body.get("llmoutput"))):
        if name := label(first(source, "model", "modelname", "modelversion", "modelid")):
            return name
    return None
