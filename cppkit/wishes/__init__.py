"""Keywords as wishes: what each asks for, and whether a plan's words keep it. Needs no model."""

from cppkit.wishes.adapting import adapted
from cppkit.wishes.checking import breaches, checked, echoes, is_used, mendable, unmet
from cppkit.wishes.finding import Mention
from cppkit.wishes.knowledge import knowledge_files
from cppkit.wishes.reading import Wish, read_wish

__all__ = [
    "Mention",
    "Wish",
    "adapted",
    "breaches",
    "checked",
    "echoes",
    "is_used",
    "knowledge_files",
    "mendable",
    "read_wish",
    "unmet",
]
