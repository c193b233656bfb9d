"""The OpenAPI document, read as its page reads it."""


def operations(document):
    return [
        (method, path, each)
        for path, all_ in document["paths"].items()
        for method, each in all_.items()
    ]


def prefilled(schema, document):
    """As the page fills a body in. Without an example it would make one up, so this fails."""
    if "$ref" in schema:
        return document["components"]["schemas"][schema["$ref"].rpartition("/")[2]]["examples"][0]
    if "anyOf" in schema:
        return prefilled(schema["anyOf"][0], document)
    return schema["examples"][0] if "examples" in schema else [prefilled(schema["items"], document)]
