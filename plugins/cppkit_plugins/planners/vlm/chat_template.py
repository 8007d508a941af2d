"""What a model's chat template decides: whether it thinks first, and how its turn ends."""

import re
from typing import Any

from cppkit import InputError

THINKING_OFF = "{%- set enable_thinking = false -%}"
EMPTY_THOUGHT = r"{%- if add_generation_prompt %}{{- '\n</think>\n\n' }}{%- endif %}"
QUESTION = {"role": "user", "content": [{"type": "text", "text": "?"}]}
REPLY = "the reply"


def turn_thinking_off(processor: Any) -> None:
    """Else a plan would be written, and learnt, inside a thought.

    The template itself is changed, so that a server asks an exported model as it was trained.
    """
    template = getattr(processor, "chat_template", None)
    template = template.get("default") if isinstance(template, dict) else template
    if not template:
        raise InputError(
            "The model has no chat template.", "Choose a model that was tuned to chat."
        )
    if "enable_thinking" in template and not template.startswith(THINKING_OFF):
        template = THINKING_OFF + template
    processor.chat_template = template
    asked = processor.apply_chat_template([QUESTION], add_generation_prompt=True, tokenize=False)
    if re.search(r"<think>\s*\Z", asked):  # a model without the switch
        processor.chat_template += EMPTY_THOUGHT


def end_of_turn(processor: Any) -> int:
    """The token after a reply. LLaVA's templates have none, and Gemma's is not the tokenizer's."""
    turns = [QUESTION, {"role": "assistant", "content": [{"type": "text", "text": REPLY}]}]
    after = processor.apply_chat_template(turns, tokenize=False).partition(REPLY)[2].strip()
    tokenizer = processor.tokenizer
    ids = tokenizer.encode(after, add_special_tokens=False)
    controls = [token for token in ids if token in tokenizer.added_tokens_decoder]
    return int(controls[0] if controls else tokenizer.eos_token_id)
