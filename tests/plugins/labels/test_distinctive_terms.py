from cppkit import CustomizeRequest, Keyword, KeywordExtractor, PlanCustomizer, Step, Video, build


def video(id_, *steps, task="make soup"):
    return Video(id=id_, task=task, steps=[Step(text=text) for text in steps])


CORPUS = [
    video("a", "chop the onions", "add water and olive oil", "serve the soup"),
    video("b", "chop the onions", "add water and leeks", "serve hot"),
    video("c", "chop an onion", "add water", "serve the soup"),
    video("d", "drizzle olive oil", "add the leeks", task="make salad"),
]


def keywords(one, corpus=CORPUS):
    extractor = build(KeywordExtractor, "distinctive-terms").with_corpus(corpus)
    return [keyword.text for keyword in extractor.extract([one])[0].keywords]


def test_keywords_are_the_things_that_the_tasks_other_videos_lack():
    new = video(
        "new", "chop the onions", "add water and olive oil", "add saffron to the soup and serve"
    )
    assert sorted(keywords(new)) == ["olive oil", "saffron"]


def test_a_training_video_is_not_compared_with_itself():
    assert keywords(CORPUS[1])[0] == "leeks"
    assert keywords(CORPUS[2]) == []


def test_a_video_gets_keywords_without_any_training_video():
    assert keywords(video("new", "add the saffron"), corpus=[]) == ["saffron"]


def test_reference_keeps_the_steps_and_tags_those_that_mention_a_keyword():
    wanted = [Keyword(text="leek"), Keyword(text="vegan")]
    request = CustomizeRequest(task="soup", steps=["add leeks", "serve"], keywords=wanted)
    [tailored] = build(PlanCustomizer, "reference").customize([request])
    assert [(s.text, s.source, s.keywords) for s in tailored.steps] == [
        ("add leeks", 0, ["leek", "vegan"]),
        ("serve", 1, ["vegan"]),
    ]
