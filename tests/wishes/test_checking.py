import pytest

from cppkit import Plan
from cppkit.wishes import checked


def check(keyword, *steps, **fields):
    return checked(Plan(steps=steps, **fields), [keyword])


@pytest.mark.parametrize(
    ("keyword", "step", "named"),
    [
        ("egg allergy", "Mix it with the tuna and mayonnaise", "mayonnaise"),
        ("no dairy", "Mix the cucumber with YOGHURT", "yoghurt"),
        ("no dairy", "Butter the tin", "butter"),
        ("no naked flames", "Light it with matches", "flame"),
        ("no solvents", "Dab it with isopropyl", "isopropyl"),
        ("no egg", "Dip it in the eggwash", "eggwash"),
        ("no ammonia", "Spray it with Windex", "windex"),
        ("no herbicides", "Spray them with Roundup", "roundup"),
        ("vegan", "Melt the beeswax", "beeswax"),
        ("no screwdriver", "Remove the Phillips screws", "screwdriver"),
        ("no screwdriver", "Remove the four 3 mm screws", "screwdriver"),
        ("no dairy", "Whisk the eggs and cream together", "cream"),
        ("no dairy", "Add the peanuts, butter and salt", "butter"),
        ("no dairy", "add cumin seeds butter and salt", "butter"),
        ("coeliac", "Spoon it onto the wrap", "wrap"),
        ("no dairy", "Do not add the milk all at once", "milk"),
        ("no dairy", "Add the milk, since it has more fat", "milk"),
        ("no dairy", "Add dairy-free yogurt and feta", "feta"),
        ("no dairy", "Fry without burning the butter", "butter"),
        ("no dairy", "Skip the ham and add cheese", "cheese"),
        ("no dairy", "Substitute butter for oil", "butter"),
        ("no dairy", "Pour in lactose-free milk", "milk"),
        ("no dairy", "Stir in the crème fraîche", "crème fraîche"),
        ("nut allergy", "Toss with pesto", "pesto"),
        ("nut allergy", "Pour in almond milk", "almond milk"),
        ("coeliac", "Season with soy sauce", "soy sauce"),
        ("gluten-free", "Fold until no flour remains", "flour"),
        ("vegetarian", "Add Worcestershire sauce", "worcestershire sauce"),
        ("vegan", "Drizzle with honey", "honey"),
        ("no oven", "Bake in a greased pan for an hour", "bake"),
        ("no oven", "Bake for an hour, then warm the sauce on the stove", "bake"),
        ("no drill", "Drill two holes", "drill"),
        ("I hate aubergine", "Slice the eggplant", "eggplant"),
        ("no okra", "Trim the okras", "okras"),
    ],
)
def test_a_broken_wish_is_missing_and_its_warning_names_the_step(keyword, step, named):
    plan = check(keyword, "Get ready", step)
    [warning] = plan.warnings
    assert plan.missing_keywords == [keyword]
    assert f'step 2 ("{step}")' in warning
    assert named in warning.partition("calls for")[2]


@pytest.mark.parametrize(
    ("keyword", "step"),
    [
        ("no dairy", "Use oil instead of butter"),
        ("no dairy", "Replace the butter with oil"),
        ("no dairy", "Skip the cheese and sour cream"),
        ("no dairy", "Stir in dairy-free Greek yogurt"),
        ("no dairy", "Blend the oat milk and peanut butter"),
        ("no dairy", "Roast the butternut squash"),
        ("no dairy", "Cream the sugar with the oil"),
        ("no milk", "Add coconut milk"),
        ("egg allergy", "Slice the eggplant"),
        ("nut allergy", "Add nutmeg, coconut and water chestnuts"),
        ("gluten-free", "Toast the seeds, and add the toasted seeds to the rice flour"),
        ("gluten-free", "Fold it and wrap in foil"),
        ("egg allergy", "Use vegan mayo, since regular mayonnaise contains egg"),
        ("no dairy", "Check the labels for hidden dairy"),
        ("gluten-free", "Boil the gluten-free spaghetti, then drain the pasta"),
        ("vegetarian", "Add minced garlic and kidney beans"),
        ("no oven", "Add baking powder and roasted peppers"),
        ("no oven", "Bake in the air fryer"),
        ("brown rice instead of rice", "Boil the brown rice"),
        ("cheese", "Grate the cheddar"),
        ("quick", "Stir"),
        ("less salt", "Add a little salt"),
    ],
)
def test_a_kept_wish_gives_no_warning(keyword, step):
    assert check(keyword, step) == Plan(steps=[step])


def test_a_later_step_may_call_the_substitute_by_the_plain_name():
    assert not check("no dairy", "Warm the oat milk", "Pour the milk over").missing_keywords
    assert not check("coeliac", "Add gluten-free flour", "Knead the dough").missing_keywords
    assert check("no dairy", "Add peanut butter", "Melt the butter").missing_keywords
    assert check("coeliac", "Unroll the dough").missing_keywords


@pytest.mark.parametrize(
    ("keyword", "step"),
    [
        ("no dairy", "No dairy, so no butter needed"),
        ("no dairy", "add the no dairy"),
        ("for 6 people", "Serve the raita for 6 people"),
    ],
)
def test_a_step_that_only_repeats_a_wish_is_pointed_out(keyword, step):
    [warning] = check(keyword, "Stir", step).warnings
    assert "only repeated: step 2" in warning


@pytest.mark.parametrize("step", ["Slice the loaf", "Ciabatta.", "Use rye instead of ciabatta"])
def test_a_thing_that_no_step_uses_is_missing(step):
    assert check("ciabatta", step).missing_keywords == ["ciabatta"]


@pytest.mark.parametrize("keyword", ["cut", "add salt", "sand"])
def test_a_command_may_be_a_whole_step(keyword):
    assert not check(keyword, keyword, "fry").missing_keywords


@pytest.mark.parametrize(
    ("keyword", "step", "why"),
    [
        ("allergic to kiwi", "Add the fruit salad", 'only the name "kiwi"'),
        ("pine nut allergy", "Toss with pesto", "pesto in step 1"),
        ("I'm pregnant", "Stir in a raw yolk", "nothing was checked"),
        ("the drill is on loan", "Drill four holes", "step 1"),
        ("kosher", "Lay the cheddar on the beef", "meat and dairy together"),
        ("no raw egg", "Stir in the yolk", "step 1"),
        ("can't drill holes", "Drill four holes", "step 1"),
        ("nut allergy", "Blend all the ingredients", "does not say what goes in"),
        ("no dairy", "Mix the oats with the remaining ingredients", "does not say what goes in"),
    ],
)
def test_what_words_cannot_settle_is_not_passed_in_silence(keyword, step, why):
    plan = check(keyword, step)
    [warning] = plan.warnings
    assert ("at risk" in warning, why in warning, plan.missing_keywords) == (True, True, [])


def test_ingredients_need_no_warning_once_named_or_for_a_missing_tool():
    assert not check("no dairy", "Whisk oat milk and sugar", "Add the wet ingredients").warnings
    assert not check("no oven", "Mix all the ingredients").warnings


def test_earlier_steps_meet_a_thing_to_use_and_put_a_thing_to_avoid_at_risk():
    assert not check("ciabatta", "Grill it", earlier=["Slice the ciabatta"]).warnings
    plan = check("no dairy", "Grill it", earlier=["Lay on the cheddar"])
    assert plan.missing_keywords == []
    assert 'earlier step 1 ("Lay on the cheddar")' in plan.warnings[0]


@pytest.mark.parametrize("step", ["Faire fondre le beurre et le sucre", "Добавьте тёплое молоко"])
def test_steps_in_another_language_are_not_passed_in_silence(step):
    assert "cannot be checked" in check("no dairy", step).warnings[0]


def test_checking_again_changes_nothing_and_other_warnings_stay():
    plan = check("no dairy", "Add milk", warnings=["Mind the hot pan."], missing_keywords=["old"])
    assert checked(plan, ["no dairy"]) == plan
    mended = checked(plan.model_copy(update={"steps": ["Add water"]}), ["no dairy"])
    assert (mended.missing_keywords, mended.warnings) == ([], ["Mind the hot pan."])


def test_steps_in_hindi_cannot_be_checked_for_dairy():
    [warning] = check("no dairy", "दूध में चीनी मिलाएँ").warnings
    assert "do not read as English" in warning


@pytest.mark.parametrize(("step", "missing"), [("दाल धो लें", ["no दाल"]), ("दिल बनाएँ", [])])
def test_a_hindi_name_is_found_with_its_own_vowels_only(step, missing):
    assert check("no दाल", step).missing_keywords == missing
