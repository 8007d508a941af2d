"""Turns a request into the text that a model goes on from."""

from typing import Any

from jinja2 import TemplateError

from cppkit import ChatRequest, Message
from cppkit_plugins._hf.tokens import escape_tokens

# Some templates tell the model today's date, which would change its replies from day to day.
FIXED_DATE = "{% macro strftime_now(format) %}1 January 2026{% endmacro %}"


def prompt_text(request: ChatRequest, processor: Any, tokenizer: Any) -> str:
    """The conversation in the model's chat template, and the start of the reply."""
    first, *rest = request.messages
    try:
        text = _rendered(request.messages, processor, tokenizer)
    except TemplateError:
        if first.role != "system" or not rest:
            raise
        # A template that refuses a system message gets its words from the user.
        merged = Message(parts=[*first.parts, *rest[0].parts])
        text = _rendered([merged, *rest[1:]], processor, tokenizer)
    if request.prefill and not text[-1:].isspace():
        text += " "  # as after "ASSISTANT:"
    return text + escape_tokens(request.prefill, tokenizer)


def _rendered(messages: list[Message], processor: Any, tokenizer: Any) -> str:
    turns = []
    for message in messages:
        parts: list[dict[str, str]] = []
        for part in message.parts:
            if not isinstance(part, str):
                parts.append({"type": "image"})
            elif parts and "text" in parts[-1]:
                parts[-1]["text"] += f"\n\n{escape_tokens(part, tokenizer)}"
            else:
                parts.append({"type": "text", "text": escape_tokens(part, tokenizer)})
        # An image-text template drops a plain string, and a text template cannot read a list.
        is_text = processor is tokenizer
        content = "".join(part["text"] for part in parts) if is_text else parts
        turns.append({"role": message.role, "content": content})
    own = processor.chat_template if isinstance(processor.chat_template, str) else None
    text: str = tokenizer.apply_chat_template(
        turns,
        chat_template=FIXED_DATE + tokenizer.get_chat_template(own),
        tokenize=False,
        add_generation_prompt=True,
        enable_thinking=False,
    )
    return text
