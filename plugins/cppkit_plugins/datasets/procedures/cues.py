"""The words by which a document says what is a step, what is needed, and what is an aside."""

import re
from typing import Literal

from cppkit.text import words

Role = Literal["steps", "supplies", "aside"]

_GENERIC = (
    r"directions?|instructions?|method|steps|procedures?|process|step by step|what to do"
    r"|how to (make|do|cook|prepare)( it| them| this)?"
    r"|zubereitung|anleitung|etapes|instrucciones|pasos|procedimento|bereiding"
)
_SAFETY = (
    r"warnings?|cautions?|dangers?|precautions|hazards"
    r"|(health (and )?)?safety( (instructions|first|guidelines|rules|measures|notices?|advice))?"
)
_NOUNS: dict[Role, str] = {
    "steps": _GENERIC + r"|preparations?|(re|dis)?assembly|installation|preparacion|preparazione",
    "supplies": (
        r"ingredients?|tools?|equipment|materials?|supplies|parts?|components|utensils|cookware"
        r"|hardware|consumables|ppe|bom|bill of materials|(shopping|parts) list|requirements"
        r"|(what|things) you( will| ll)? need|you( will| ll)? need|what s in the box|kit|gear"
        r"|reagents?|zutaten|werkzeuge?|ingredientes|ingredienti|ingredienten|materiel"
    ),
    "aside": (
        rf"notes?|tips?|hints?|tricks|remarks|comments?|{_SAFETY}"
        r"|troubleshooting|faqs?|nutrition(al)?|variations?|substitutions?|suggestions?"
        r"|recommendations?|storage"
        r"|references?|sources?|credits?|contribut\w+|licen[cs]e|see also|links|related"
        r"|(table of )?contents|about|introduction|overview|summary|description|background|story"
        r"|purpose|scope|responsibilities|definitions|(revision )?history|changelog|reviews"
        r"|prerequisites|before you (start|begin)|next steps|further reading|serving sizes?"
    ),
}
_QUALIFIER = (
    r"(?:and|the|required|needed|optional|list|recipe|cooking|assembly|installation|repair|work"
    r"|general|important|additional|special|detailed|facts|information|pro|chef s|cook s) ?"
)
_IN_BRACKETS = re.compile(r"\([^()]*\)")
_NOTE = re.compile(
    r"(?i)\W*(?:(?:pro |top |safety )?(?:notes?|tips?|hint|n\.?b\.?|source|info)"
    r"|(?P<caution>warning|caution|danger|important|attention))(?: \d)? ?(?:[:!\]]| [-\u2013] )"
)
_VERBS = frozenset(
    """add adjust align allow apply arrange assemble attach bake baste beat bend blanch bleed
    blend blitz boil bolt braise break bring broil brown brush build butter calibrate carve change
    check chill choose chop clamp clean clear click clip close coat collect combine confirm
    connect cook cool copy cover crack crimp crush cut deflate deglaze detach dice dig dip discard
    disconnect dissolve divide drain draw dress drill drizzle drop dry dust empty enter fasten
    feed fill find finish fit fix flatten flip flush fold form freeze fry garnish gather get give
    glaze glue grab grate grease grill grind hammer hang heat hold hook inflate insert inspect
    install iron join keep knead label ladle lay layer leave let lift line load locate lock log
    loosen lower lubricate make marinate mark mash measure melt microwave mince mix mop mount move
    oil open pack paint pat peel pick pin place plant plug poach polish pop position pour preheat
    prepare press print pry pull pump punch puree push put raise reassemble reattach reconnect
    record reduce refill refit refrigerate reinstall release remove repeat replace reset rest
    restart return rinse roast roll rotate route rub run sand saute save scan scatter scoop scrape
    screw scrub seal sear season secure select separate serve set sew shake shape shift shred shut
    sift simmer slice slide slip snap soak solder spin split spoon spray spread sprinkle squeeze
    stack start steam steep stick stir stitch stop store strain stretch strip stuff sweep switch
    take tap tape taste tear test thread throw tie tighten tilt tip toast top toss transfer trim
    tuck turn twist type undo unhook unlock unpack unplug unscrew use verify wait warm wash water
    wear weigh wet whip whisk wipe work wrap write""".split()  # noqa: SIM905
)
_LEAD_INS = re.compile(r"^((\w+ly|first|next|then|now|meanwhile|please|just|and|re) )*")


def role_of(heading: str, loosely: bool = False) -> Role | None:
    """What a heading announces. Loosely, "Sauce ingredients" counts, and not only "Ingredients"."""
    text = " ".join(words(_IN_BRACKETS.sub("", heading[:200])))
    if text.count(" ") > 7:  # a sentence, on which the patterns would also be slow
        return None
    for role, nouns in _NOUNS.items():
        if re.fullmatch(rf"({_QUALIFIER})*({nouns})( ({_QUALIFIER}|{nouns}))* ?", text):
            return role
    if loosely and not begins_with_verb(text):
        for role, nouns in _NOUNS.items():
            if re.fullmatch(rf"(\w+ ){{0,2}}({nouns})( (for|on|of|to|you|and)( \w+)+)?", text):
                return role
    return None


def is_generic(heading: str) -> bool:
    """Whether a heading says only that steps follow, and so names no section."""
    return bool(re.fullmatch(_GENERIC, " ".join(words(heading))))


def note_kind(text: str) -> Literal["note", "caution"] | None:
    found = _NOTE.match(text[:100])
    return None if not found else "caution" if found["caution"] else "note"


def is_of_safety(heading: str) -> bool:
    """Whether the heading of an aside says that it warns."""
    return bool(re.search(rf"\b({_SAFETY})\b", " ".join(words(heading[:200]))))


def warning_in(note: str) -> str:
    """What a note warns of, without its label; or "" if it only informs."""
    label = _NOTE.match(note[:100]) or re.match(r"[^:]{,40}:", note)
    if label and (note_kind(note) == "caution" or is_of_safety(label[0])):
        return note[label.end() :].strip()
    return note.lstrip("\N{WARNING SIGN}\ufe0f ") if note.startswith("\N{WARNING SIGN}") else ""


def begins_with_verb(text: str) -> bool:
    return _LEAD_INS.sub("", " ".join(words(text[:80])) + " ").partition(" ")[0] in _VERBS


def instructs(text: str) -> bool:
    """Whether some clause is an English command. Asked only where nothing marks the steps."""
    return len(text.split()) > 1 and any(map(begins_with_verb, re.split(r"[.,;:!] ", text)))


def explains(text: str) -> bool:
    """Whether it opens as a remark does. A command may well have a verb that is not listed."""
    return bool(re.match(r"(The|This|That|These|There|It|All|Since|Because|I|We|Enjoy)\b", text))
