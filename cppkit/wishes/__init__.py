"""Keywords as wishes: what each asks for, and whether a plan's words keep it. Needs no model."""

from cppkit.wishes.checking import breaches, checked, echoes, is_used, unmet
from cppkit.wishes.finding import Mention, find
from cppkit.wishes.knowledge import knowledge_files
from cppkit.wishes.reading import Wish, read_wish
from cppkit.wishes.substitutes import substitutes

__all__ = [
    "Mention",
    "Wish",
    "breaches",
    "checked",
    "echoes",
    "find",
    "is_used",
    "knowledge_files",
    "read_wish",
    "substitutes",
    "unmet",
]
