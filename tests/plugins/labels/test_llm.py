import json

import pytest

from cppkit import Clip, CustomizeRequest, InputError, Keyword, Picture, Step, TailoredStep, Video
from cppkit.testing import FakeChat, FakeTranscriber
from cppkit_plugins.labels.llm import LLMCustomizer, LLMExtractor
from tests.sounds import noise, write_sounding

VIDEO = Video(
    id="tea",
    task="Make tea",
    steps=[Step(text="pour water", start=0.2, end=0.4), Step(text="stir", start=0.5, end=0.8)],
)
REQUEST = CustomizeRequest(
    task="Make tea",
    steps=["pour water", "stir", "pour water"],
    keywords=[Keyword(text="Honey", explanation="It sweetens."), Keyword(text="iced")],
)
GOOD = [
    (1, "Pour water", []),
    (None, "Add honey", []),
    (2, "Stir", []),
    (3, "Top up cold", ["Iced"]),
]


class Watcher(FakeChat):
    takes_video: bool = True


def terms(*names):
    return json.dumps({"keywords": [{"keyword": name, "explanation": "Seen."} for name in names]})


def tailored(lines):
    return json.dumps({"steps": [{"step": n, "text": t, "keywords": k} for n, t, k in lines]})


def shown(chat, video, **options):
    LLMExtractor(chat=chat, **options).extract([video])
    return chat.requests[0].messages[-1].parts[:-1]


@pytest.fixture
def filmed(tmp_path):
    """One second that goes from black to white."""
    import av
    from PIL import Image

    with av.open(str(tmp_path / "tea.mp4"), "w") as file:
        stream = file.add_stream("mpeg4", rate=10, width=32, height=32)
        for index in range(10):
            frame = av.VideoFrame.from_image(Image.new("RGB", (32, 32), (25 * index,) * 3))
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return VIDEO.model_copy(update={"media": tmp_path / "tea.mp4", "url": "https://youtu.be/tea"})


def test_a_model_that_takes_video_gets_it_cut_to_the_steps(filmed):
    assert shown(Watcher(replies=[terms()]), filmed) == [
        Clip(path=filmed.media, start=0.2, end=0.8)
    ]
    unfetched = filmed.model_copy(update={"media": None})
    assert shown(Watcher(replies=[terms()]), unfetched) == [
        Clip(url=filmed.url, start=0.2, end=0.8)
    ]


def test_a_last_step_with_no_end_runs_to_the_end_of_the_video(filmed):
    video = filmed.model_copy(update={"steps": [VIDEO.steps[0], Step(text="stir", start=0.5)]})
    assert shown(Watcher(replies=[terms()]), video) == [Clip(path=filmed.media, start=0.2)]


def test_any_other_model_gets_frames_from_within_the_steps(filmed):
    from PIL import Image

    pictures = shown(FakeChat(replies=[terms()]), filmed, frames=2)
    greys = [Image.open(picture.path).getpixel((9, 9))[0] for picture in pictures]
    assert [round(grey / 25) for grey in greys] == [3, 6]


def test_the_frames_of_steps_stand_in_for_a_video(tmp_path):
    steps = [Step(text="stir", image=tmp_path / f"{n}.jpg") for n in range(6)]
    pictures = shown(FakeChat(replies=[terms()]), Video(id="v", task="t", steps=steps), frames=2)
    assert pictures == [Picture(path=tmp_path / "1.jpg"), Picture(path=tmp_path / "4.jpg")]


def test_the_model_is_told_what_the_narrator_says(tmp_path):
    video = VIDEO.model_copy(update={"media": write_sounding(tmp_path / "tea.mp4", noise(2))})
    ears = FakeTranscriber(sentences=[Step(text='I use "raw" honey.', start=0, end=1)])

    def asked(**options):
        chat = FakeChat(replies=[terms()])
        LLMExtractor(chat=chat, transcriber=ears, **options).extract([video])
        return [part for part in chat.requests[0].messages[-1].parts if isinstance(part, str)]

    assert 'The narrator says: "I use \\"raw\\" honey."' in asked()
    assert "honey" not in "".join(asked(listen=False))


def test_the_user_is_warned_when_there_are_only_steps(caplog):
    assert shown(FakeChat(replies=[terms()]), VIDEO) == []
    assert "guessed from the steps" in caplog.text


def test_a_broken_or_missing_video_fails_alone(filmed, tmp_path):
    (tmp_path / "broken.mp4").write_text("no film")
    videos = [VIDEO.model_copy(update={"media": tmp_path / "broken.mp4"}), VIDEO, filmed]
    extractor = LLMExtractor(chat=FakeChat(replies=[terms("honey")]), source="frames")
    broken, missing, found = extractor.extract(videos)
    assert (broken.kind, missing.kind, found.model) == ("media", "media", "fake")


@pytest.mark.parametrize(
    ("reply", "keywords"),
    [
        (terms("honey", "mint", "ice", "lemon"), ["honey", "mint", "ice"]),
        (terms(" **Tea  bags.** ", "tea bag", "a " * 20), ["Tea bags"]),
        ('Here:\n[{"keyword": "mint", "explanation": "Seen."}]', ["mint"]),
        (terms("honey", "mint", "ice")[:-2] + ', {"key', ["honey", "mint", "ice"]),
        (terms(), []),
    ],
)
def test_keywords_are_tidied_distinct_and_at_most_three(reply, keywords):
    [found] = LLMExtractor(chat=FakeChat(replies=[reply])).extract([VIDEO])
    assert [keyword.text for keyword in found.keywords] == keywords


def test_half_a_reply_or_a_copy_of_the_example_is_no_label():
    def copy(request):
        return request.messages[2].parts[0]

    for replies in (copy, [terms("honey", "mint")[:-20]]):
        [failure] = LLMExtractor(chat=FakeChat(replies=replies)).extract([VIDEO])
        assert failure.kind == "unreadable"


def test_steps_are_tagged_with_the_keywords_that_they_name_or_claim():
    [plan] = LLMCustomizer(chat=FakeChat(replies=[tailored(GOOD)])).customize([REQUEST])
    assert plan.steps == [
        TailoredStep(text="Pour water", source=0),
        TailoredStep(text="Add honey", keywords=["Honey"]),
        TailoredStep(text="Stir", source=1),
        TailoredStep(text="Top up cold", source=2, keywords=["iced"]),
    ]


def test_slips_of_form_are_read_and_false_claims_are_dropped():
    lines = [("1", "Pour water.", ["iced"]), ("added", "Sweeten", "honey"), (2, "Whisk", ["mint"])]
    chat = FakeChat(replies=[tailored([*lines, (3, "Pour iced water", None)])])
    [plan] = LLMCustomizer(chat=chat).customize([REQUEST])
    tags = [(step.source, step.keywords) for step in plan.steps]
    assert tags == [(0, []), (None, ["Honey"]), (1, []), (2, ["iced"])]


@pytest.mark.parametrize("numbers", [[1, 2], [1, 3, 2], [1, 2, 2, 3], [1, 2, 3, 4], [0, 1, 2], []])
def test_a_plan_that_strays_from_the_generic_one_is_asked_for_again(numbers):
    chat = FakeChat(replies=[tailored((n, "Add iced honey", []) for n in numbers), tailored(GOOD)])
    [plan] = LLMCustomizer(chat=chat).customize([REQUEST])
    assert [step.source for step in plan.steps] == [0, None, 1, 2]
    assert "must be 1 to 3" in chat.requests[1].messages[-1].parts[0]


def test_asking_again_is_bounded():
    chat = FakeChat(replies=[tailored([(1, "Pour", []), (2, " ", []), (3, "Pour", [])])])
    assert LLMCustomizer(chat=chat, attempts=2).customize([REQUEST])[0].kind == "unreadable"
    assert len(chat.requests) == 2


@pytest.mark.parametrize(("second", "steps"), [(tailored(GOOD), 4), ("Sorry", 3)])
def test_a_keyword_that_no_step_serves_is_asked_for_once(second, steps):
    chat = FakeChat(replies=[tailored([GOOD[0], *GOOD[2:]]), second])
    [plan] = LLMCustomizer(chat=chat).customize([REQUEST])
    assert (len(plan.steps), len(chat.requests)) == (steps, 2)
    assert 'No step serves ["Honey"]' in chat.requests[1].messages[-1].parts[0]


def test_all_but_the_last_message_is_the_same_for_every_item():
    chat = FakeChat(replies=[tailored(GOOD)])
    LLMCustomizer(chat=chat).customize([REQUEST, REQUEST.model_copy(update={"task": "Brew"})])
    first, second = (request.messages for request in chat.requests)
    assert [message.role for message in first] == ["system", "user", "assistant", "user"]
    assert first[:-1] == second[:-1]
    assert '- "Honey": "It sweetens."\n- "iced"' in first[-1].parts[0]


def test_a_prompt_of_ones_own_keeps_the_form_of_the_reply(tmp_path):
    (tmp_path / "own.jinja").write_text("Tailor {{ task }}.")
    (tmp_path / "none.jsonl").write_text("")
    chat = FakeChat(replies=[tailored(GOOD)])
    own = {"prompt": tmp_path / "own.jinja", "examples": tmp_path / "none.jsonl"}
    LLMCustomizer(chat=chat, **own).customize([REQUEST])
    system, _ = chat.requests[0].messages
    assert system.parts[0].startswith("Tailor Make tea.\n")
    assert "Reply with JSON" in system.parts[0]


def test_an_example_that_breaks_the_rules_is_refused(tmp_path):
    (tmp_path / "own.jsonl").write_text('{"task": "Nap", "steps": ["lie down"], "keywords": []}')
    with pytest.raises(InputError, match="`tailored` of 'Nap'"):
        LLMCustomizer(chat=FakeChat(replies=[""]), examples=tmp_path / "own.jsonl").customize(
            [REQUEST]
        )
