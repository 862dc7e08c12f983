"""Formgrader would run a script in a student's Markdown, with the rights of the instructor."""

import mistune
from jinja2 import pass_context
from jinja2.runtime import Context

_render = mistune.create_markdown(escape=True, plugins=["table", "strikethrough"])


@pass_context
def to_html(context: Context, source: str) -> str:
    """In place of nbconvert's `markdown2html`. It shows HTML as text."""
    for name, bundle in context.get("cell", {}).get("attachments", {}).items():
        for kind, data in bundle.items():
            image = f"data:{kind};base64,{''.join(data.split())}"
            source = source.replace(f"(attachment:{name})", f"({image})")
    return str(_render(source))
