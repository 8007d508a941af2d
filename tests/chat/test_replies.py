import pytest

from cppkit.chat import ends_json, find_json


@pytest.mark.parametrize(
    "text",
    [
        '{"steps": [1, 2]}',
        'Sure!\n```json\n{"steps": [1, 2]}\n```\nAnything else?',
        'As in [1] and {the form}: {"steps": [1, 2]} [done]',
        '<think>Maybe {"steps": [9, 9, 9, 9]}?</think>{"steps": [1, 2]}',
        '[THINK]Maybe {"steps": [9, 9, 9, 9]}?[/THINK]{"steps": [1, 2]}',
    ],
)
def test_json_is_found_among_other_text(text):
    assert find_json(text) == {"steps": [1, 2]}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "No.",
        '{"steps": [{"a": 1}, {"a',
        '{"steps": [{"a": 1} {"a": 2}]}',
        "[" * 10**5,
        "<think>[1]",
    ],
    ids=["empty", "prose", "cut", "comma", "deep", "thought"],
)
def test_a_piece_of_faulty_json_does_not_pass_for_the_reply(text):
    with pytest.raises(ValueError, match="JSON"):
        find_json(text)


def test_a_reply_ends_when_its_outermost_value_closes():
    assert not ends_json('{"steps": [{"text": "}]}"}')
    assert ends_json('{"steps": [{"text": "}]}"}]}\n')
