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
    ["oat milk instead of milk", "replace the milk with oat milk", "swap milk for oat milk"],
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
