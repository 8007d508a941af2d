import pytest

from cppkit.wishes import read_wish


@pytest.mark.parametrize(
    ("keyword", "unwanted"),
    [
        ("No Dairy!", ["dairy"]),
        ("dairy-free", ["dairy"]),
        ("no chili, it's for the kids", ["chili"]),
        ("non-dairy", ["dairy"]),
        ("egg allergy", ["egg"]),
        ("eggless", ["egg"]),
        ("my son is allergic to nuts", ["nuts"]),
        ("she has a severe peanut allergy", ["peanut"]),
        ("allergies: nuts, eggs", ["nuts", "eggs"]),
        ("gluten and dairy free", ["gluten", "dairy"]),
        ("milk allergy", ["dairy"]),
        ("no milk", ["milk"]),
        ("make it vegan", ["vegan"]),
        ("coeliac", ["coeliac"]),
        ("without onions or garlic", ["onions", "garlic"]),
        ("I don\u2019t have an oven", ["oven"]),
        ("I don't have a stud finder", ["stud finder"]),
        ("the washing machine is broken", ["washing machine"]),
        ("we ran out of butter", ["butter"]),
        ("no nuts whatsoever", ["nuts"]),
        ("no dairy for Sam", ["dairy"]),
        ("anything but fish", ["fish"]),
        ("nuts make me ill", ["nuts"]),
        ("allergic to all kinds of fish", ["fish"]),
        ("cant have dairy rn", ["dairy"]),
        ("shelfish allergy", ["shellfish"]),
        ("she carries an epipen for peanuts", ["peanuts"]),
        ("not a fan of mushrooms", ["mushrooms"]),
        ("allergic to nuts eggs kiwi", ["nuts", "eggs", "kiwi"]),
        ("no dairy no eggs", ["dairy", "eggs"]),
        ("vegan gluten free", ["vegan", "gluten"]),
        ("cannot digest lactose", ["lactose"]),
        ("peanuts are a no-go", ["peanuts"]),
        ("no egg incl. mayo", ["egg", "mayo"]),
        ("no garlic press", ["garlic press"]),
        ("we keep kosher", ["kosher"]),
        ("we don't drink", ["alcohol"]),
        ("lost my tire levers", ["tire levers"]),
        ("my blender died", ["blender"]),
        ("hosepipe ban", ["hosepipe"]),
        ("needs to be gluten free", ["gluten"]),
        ("trying to go dairy free", ["dairy"]),
        ("make this kiwi and dairy free", ["kiwi", "dairy"]),
        ("vegan and it needs to be gluten free", ["vegan", "gluten"]),
        ("could you make this vegan please", ["vegan"]),
        ("cooking for a vegan", ["vegan"]),
        ("I shouldn't eat gluten", ["gluten"]),
        ("not able to eat nuts", ["nuts"]),
        ("afraid to use a heat gun", ["heat gun"]),
        ("couldn't find pancetta", ["pancetta"]),
        ("I don't cook with alcohol", ["alcohol"]),
        ("I don't know how to solder", ["solder"]),
        ("don't want to turn on the oven", ["oven"]),
        ("dairy doesn't agree with me", ["dairy"]),
        ("cilantro tastes like soap to me", ["cilantro"]),
        ("what can I use instead of eggs", ["eggs"]),
        ("replace the eggs", ["eggs"]),
        ("I do not currently own an oven", ["oven"]),
        ("I no longer eat meat", ["meat"]),
        ("I stopped eating meat", ["meat"]),
        ("nobody here likes olives", ["olives"]),
        ("my oven isn't working", ["oven"]),
        ("I'm fine with eggs but no dairy", ["dairy"]),
        ("blender's broken", ["blender"]),
        ("not okay with nuts", ["nuts"]),
        ("no dairy, but I don't mind eggs", ["dairy"]),
        ("we have a coeliac coming", ["coeliac"]),
        ("vegan but honey is ok", ["vegan"]),
        ("I only have a microwave", ["oven", "stove", "grill"]),
    ],
)
def test_a_thing_to_avoid_is_read_however_it_is_put(keyword, unwanted):
    wish = read_wish(keyword)
    assert (wish.kind, list(wish.unwanted), wish.wanted) == ("avoid", unwanted, ())


@pytest.mark.parametrize(
    "keyword",
    ["ciabatta", "nori", "kosher salt", "vegan cheese", "free-range eggs", "non-stick pan", "oven"],
)
def test_the_name_of_a_thing_asks_to_use_it(keyword):
    wish = read_wish(keyword)
    assert (wish.kind, wish.wanted, wish.unwanted) == ("use", (keyword,), ())


@pytest.mark.parametrize("keyword", ["add some nuts", "chopped nuts", "with seafood"])
def test_a_whole_group_can_be_asked_for(keyword):
    wish = read_wish(keyword)
    assert (wish.kind, wish.unwanted) == ("use", ())


@pytest.mark.parametrize(
    "keyword",
    [
        "oat milk instead of milk",
        "replace the milk with oat milk",
        "swap milk for oat milk",
        "use oat milk, not milk",
        "can I use oat milk instead of milk?",
        "I'd rather use oat milk than milk",
    ],
)
def test_a_swap_wants_one_thing_and_not_the_other(keyword):
    wish = read_wish(keyword)
    assert (wish.kind, wish.wanted, wish.unwanted) == ("use", ("oat milk",), ("milk",))


@pytest.mark.parametrize(
    "keyword",
    ["for 6 people", "quick", "under 30 minutes", "less salt", "no time", "I am new to this", "?"],
)
def test_what_names_nothing_to_use_or_avoid_is_a_remark(keyword):
    assert read_wish(keyword).kind == "remark"


@pytest.mark.parametrize(
    "keyword",
    [
        "I have rice I want to use up but no nuts",
        "use a fork to mash it, no nuts",
        "I'm fine with eggs and allergic to nuts",
        "is this ok with a nuts allergy",
        "can I use oil? I'm allergic to nuts",
    ],
)
def test_the_rest_of_a_sentence_does_not_hide_a_thing_to_avoid(keyword):
    assert any("nuts" in thing for thing in read_wish(keyword).unwanted)
