import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cppkit import Plan
from cppkit.wishes import adapted, breaches, checked, read_wish
from cppkit.wishes.knowledge import knowledge


def adapt(keywords, *steps, supplies=(), earlier=()):
    wishes = [read_wish(keyword) for keyword in keywords.split("; ")]
    return adapted(Plan(steps=steps, earlier=earlier, sources=["a.md"]), wishes, "cook", supplies)


@pytest.mark.parametrize(
    ("keywords", "step", "expected"),
    [
        ("no dairy", "Warm the whole milk.", "Warm the oat milk."),
        ("no dairy", "Butter the tin.", "Oil the tin."),
        ("use oat milk", "Warm the whole milk.", "Warm the oat milk."),
        ("peanut butter", "Melt the butter.", "Melt the butter."),
        ("tofu", "Fry the chicken.", "Fry the chicken."),
        ("use tofu", "Fry the chicken.", "Fry the tofu."),
        ("use chicken", "Fry the veal in lard.", "Fry the chicken in lard."),
        ("use turkey", "Brown the meat.", "Brown the meat."),
        ("use tofu; no soy", "Fry the chicken.", "Fry the chicken."),
        ("use mushrooms", "Fry the chicken.", "Fry the chicken."),
        ("serve it over rice instead of noodles", "Add the egg noodles.", "Add the rice."),
        ("no pork", "Break up and brown ground pork.", "Break up and brown ground turkey."),
        ("can I use a hair dryer to warm it", "Use a heat gun.", "Use a hair dryer."),
        ("bowl", "Put it in a blender.", "Put it in a blender."),
        ("use a spoon instead of the spudger", "Use a metal spudger.", "Use a spoon."),
        ("no spudger", "Pry with the blue spudger.", "Pry with an old bank card."),
        ("no paper clip", "Push an open paper clip in.", "Push an open piece of stiff wire in."),
        ("no mushrooms", "Add leeks, courgettes and mushrooms.", "Add leeks and courgettes."),
        ("no pork", "Fry the bacon lardons.", "Fry the turkey bacon."),
        ("no dairy", "Add butter or margarine when needed.", "Add vegan butter when needed."),
        ("vegan", "Use an ice cream scoop.", "Use an ice cream scoop."),
        ("shellfish allergy", "Dice the seafood.", "Dice the white fish."),
        ("no seafood", "Dice the seafood.", "Dice the tofu."),
        ("no flathead screwdriver", "Use a flat head screwdriver.", "Use a table knife."),
        ("no dairy; almond milk", "Add milk.", "Add almond milk."),
        ("no dairy; no nuts; almond milk", "Add milk.", "Add oat milk."),
        ("no dairy; no soy", "Add yogurt.", "Add coconut yogurt."),
        ("no dairy; no nuts", "Stir in pesto.", "Stir in nut-free dairy-free pesto."),
        ("no eggs", "Crack an egg into the pan.", "Add a plant-based egg into the pan."),
        ("vegetarian", "Fry 2 boneless chicken thighs.", "Fry 2 portions of tofu."),
        ("no prawns, use tofu", "Fry until the prawns are hot.", "Fry until the tofu is hot."),
        ("no onions", "Dice an onion.", "Dice a celery stalk."),
        ("no garlic", "Add ginger, leek and 2 cloves of garlic.", "Add ginger and leek."),
        ("no garlic", "Add the garlic, ginger and leek.", "Add the ginger and leek."),
        ("no garlic", "Add the garlic and cook for a minute.", "Cook for a minute."),
        ("no garlic", "add oil garlic and ginger", "add oil and ginger"),
        ("no oven", "Preheat the cream.", "Preheat the cream."),
        (
            "no oven",
            "Put it in the oven and bake.",
            "Put it in a covered heavy pan over low heat and cook.",
        ),
        ("no dairy; no soy", "Melt the butter.", "Melt the soy-free vegan butter."),
        ("coeliac", "Roll it on a floured board.", "Roll it on a rice-floured board."),
        ("no sewing machine", "Sew on a sewing machine.", "Sew with a needle and thread."),
        ("no walnuts", "Toast the walnuts.", "Toast the sunflower seeds."),
        ("no stove", "Fry it in a pan.", "Fry it in a pan."),
        (
            "no screwdriver",
            "Undo the screws with a screwdriver.",
            "Undo the screws with a table knife.",
        ),
        ("no capers", "Add olives, capers, and salt.", "Add olives and salt."),
        ("no blender", "Blend the soup in a blender.", "Mash the soup with a potato masher."),
        ("no wrench", "Undo it with a wrench.", "Undo it with locking pliers."),
        ("vegan", "Heat the oven and butter a tin.", "Heat the oven and oil a tin."),
        ("peat-free", "Mix peat moss into the hole.", "Mix coir compost into the hole."),
        ("no varnish", "Coat it with polyurethane varnish.", "Coat it with wood oil."),
        ("out of butter, have coconut oil", "Melt the butter.", "Melt the coconut oil."),
        ("no drill", "Drill a hole with the power drill.", "Bore a hole by hand with a gimlet."),
        ("no air fryer", "Cook it in the airfryer at 200°C.", "Cook it in an oven at 200°C."),
        ("no screwdriver", "Use a Phillips #2 screwdriver.", "Use a table knife."),
        ("no spudger", "Use a fingernail or spudger to lift it.", "Use a fingernail to lift it."),
        (
            "no heat gun",
            "Get a heat gun. Aim the heat gun.",
            "Get a hair dryer. Aim the hair dryer.",
        ),
        ("no iron", "Press it with a warm iron.", "Press it with a warm flat pan of hot water."),
        ("no fish", "Add fish/oyster sauce.", "Add oyster sauce."),
        ("no fish", "Then, fish out the spices.", "Then, fish out the spices."),
        ("vegetarian", "Add the chicken/steak.", "Add the tofu."),
        ("no grill", "Cover it in barbecue rub.", "Cover it in barbecue rub."),
        ("out of mayo", "Stir in the mayonnaise.", "Stir in the plain yogurt."),
        ("no gluten", "Soak the cracked wheat.", "Soak the quinoa."),
        ("no open flame", "Seal it with a lighter.", "Seal it with a heat gun."),
        ("fragrance-free", "Add wax and ten drops of essential oil.", "Add wax."),
        ("ciabatta", "Slice the bread.", "Slice the ciabatta."),
        ("for 6 people", "Serve the raita for 6 people", "Serve the raita"),
    ],
)
def test_a_substitution_reads_right_and_other_steps_stay(keywords, step, expected):
    assert adapt(keywords, "Get  ready", step).steps == ["Get  ready", expected]


def test_without_an_oven_the_dish_is_still_cooked():
    steps = ["Preheat the oven to 200°C.", "Bake the fish in the oven at 200°C for 20 minutes."]
    [step] = adapt("no oven", *steps).steps
    assert step.startswith("Cook the fish in a covered heavy pan on the stove")
    assert step.endswith("for 20 minutes (times will differ, so check often).")
    assert "200" not in step


def test_a_dish_is_not_called_free_of_what_is_in_it_already():
    plan = Plan(steps=["Chill the raita.", "Add butter."], earlier=["Whisk the yogurt."])
    plan = adapted(plan, [read_wish("no dairy")], "make raita")
    assert plan.steps == ["Chill the raita.", "Add vegan butter."]
    assert checked(plan, ["no dairy"]).missing_keywords == ["no dairy"]


def test_a_listed_thing_that_hides_an_allergen_is_named_though_the_allergen_is_too():
    plan = adapt("no celery", "Dice the celery.", "Pour in stock.", supplies=["1 l beef stock"])
    assert "celery-free" in plan.steps[1]


def test_advice_goes_to_the_step_that_has_part_of_a_listed_name():
    steps = ["Mix everything.", "Add your tomato soup."]
    plan = adapt("no wheat", *steps, supplies=["1 can of Campbell's tomato soup"])
    assert plan.steps[0] == steps[0]
    assert "gluten-free tomato soup" in plan.steps[1]


def test_every_mention_is_replaced_and_a_note_is_given_once():
    steps = adapt("no eggs", "Beat 2 eggs.", "Add flour to the eggs.").steps
    assert steps[0].startswith("Beat 2 flax eggs (1 tbsp ground flaxseed")
    assert steps[1] == "Add flour to the flax eggs."


def test_a_step_that_is_only_about_what_is_left_out_goes():
    steps = ["Mince the garlic and add it to the pot.", "No garlic.", "Boil."]
    assert adapt("no garlic", *steps).steps == ["Boil."]


def test_an_unknown_tool_is_not_just_dropped():
    assert adapt("no chisel", "Cut it with a chisel.").steps == ["Cut it with a chisel."]


def test_an_unknown_thing_that_the_dish_rests_on_is_not_just_dropped():
    steps = ["Cook the millet.", "Mix the millet and peas."]
    assert adapt("no millet", *steps).steps == steps


def test_what_the_wet_ingredients_hide_is_named():
    steps = ["Sift the dry ingredients.", "Whisk in the wet ingredients"]
    plan = adapt("no dairy", *steps, supplies=["1 cup flour", "1 cup milk"])
    assert plan.steps == [steps[0], f"{steps[1]}. Use oat milk instead of the milk."]
    assert checked(plan, ["no dairy"]).warnings == []


def test_the_butter_for_the_dish_does_not_stand_for_the_butter_of_the_list():
    steps = ["Take a buttered dish.", "Rub the other ingredients together."]
    assert adapt("no dairy", *steps, supplies=["80 g butter"]).steps == [
        "Take an oiled dish.",
        f"{steps[1]} Use vegan butter instead of the butter.",
    ]


def test_the_meat_is_what_replaced_the_mince():
    steps = adapt("vegan", "Fry the minced beef.", "Salt the meat.").steps
    assert steps == ["Fry the plant-based mince.", "Salt the plant-based mince."]


def test_steps_still_to_come_stay_as_they_were_when_one_is_done():
    steps = [
        "Mix the ingredients with the minced beef!",
        "Salt the meat.",
        "Stir the sauce ingredients.",
    ]
    whole = adapt("vegan", *steps, supplies=["1 egg"]).steps
    rest = adapt("vegan", *steps[1:], earlier=steps[:1], supplies=["1 egg"])
    assert "mince! Use" in whole[0]
    assert rest.steps == whole[1:]
    assert '"1 egg"' in rest.warnings[0]


def test_a_supply_that_a_step_names_more_briefly_gets_no_warning():
    assert not adapt("vegan", "Add Worcestershire.", supplies=["Worcestershire sauce"]).warnings


def test_ingredients_that_a_procedure_never_lists_get_a_warning():
    step = "Blend all the ingredients."
    assert f'lists no ingredients for "{step}"' in adapt("nut allergy", step).warnings[0]
    assert not adapt("nut allergy", step, supplies=["1 banana"]).warnings


def test_a_listed_thing_that_may_be_in_already_gets_a_warning():
    plan = adapt("no dairy", "Fry.", supplies=["1 cup milk"], earlier=["Mix all ingredients."])
    assert plan.steps == ["Fry."]
    assert '"1 cup milk"' in plan.warnings[0]


@pytest.mark.parametrize(
    "group", ["dairy", "cheese", "egg", "wheat", "tree nuts", "peanut", "soy", "fish", "shellfish"]
)
def test_everything_listed_under_a_major_allergen_can_be_done_without(group):
    listed = knowledge().groups[group]
    for thing in [*listed.kinds, *listed.hidden_in]:
        steps = [f"Add the rocket and the {thing}."]
        assert breaches(read_wish(f"no {group}"), steps), thing
        assert not breaches(read_wish(f"no {group}"), adapt(f"no {group}", *steps).steps), thing


WORDS = "no the a and with , . ( ) * \\1 ß İ 2 milk Bake oven garlic eggs instead of free -"
TEXT = st.lists(st.sampled_from(WORDS.split()), max_size=8).map(" ".join)


@settings(max_examples=150, deadline=None)
@given(TEXT, TEXT, TEXT)
def test_any_text_gives_a_plan_with_steps(keyword, step, supply):
    keywords = f"{keyword}; vegan; no oven; no garlic"
    plan = checked(adapt(keywords, step, supplies=[supply]), [keyword])
    assert plan.steps
    assert checked(plan, [keyword]) == plan


def test_a_wanted_sort_replaces_what_only_the_supplies_name():
    plan = adapt("use almond flour", "Mix all the ingredients.", supplies=["25 g flour", "1 egg"])
    assert plan.steps == ["Mix all the ingredients. Use almond flour instead of the flour."]
