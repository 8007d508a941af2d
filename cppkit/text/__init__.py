"""Text that many plugins handle: prompts, plans as models write them, and keyword mentions."""

from cppkit.text.caution_lines import cautions
from cppkit.text.json_plans import PlanReply
from cppkit.text.keywords import (
    STOP_WORDS,
    content_stems,
    mentions,
    same_text,
    spaced,
    stems,
    words,
)
from cppkit.text.plans import (
    announcer,
    cut_off_steps,
    finished_steps,
    format_plan,
    parse_plan,
    repeats,
)
from cppkit.text.prompts import PLAN_PROMPT, done_prompt, plan_prompt, render
from cppkit.text.thinking import ends_in_thought, without_thinking

__all__ = [
    "PLAN_PROMPT",
    "STOP_WORDS",
    "PlanReply",
    "announcer",
    "cautions",
    "content_stems",
    "cut_off_steps",
    "done_prompt",
    "ends_in_thought",
    "finished_steps",
    "format_plan",
    "mentions",
    "parse_plan",
    "plan_prompt",
    "render",
    "repeats",
    "same_text",
    "spaced",
    "stems",
    "without_thinking",
    "words",
]
