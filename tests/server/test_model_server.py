import json

import pytest

from tests.server.serving import STREAM, encoded, events, launched, post


@pytest.mark.slow
def test_it_streams_the_plans_of_a_model_behind_transformers_serve(tmp_path, monkeypatch):
    from cppkit_plugins.planners.vlm import VLM
    from tests.plugins.planners.vlm.lessons import examples
    from tests.plugins.planners.vlm.test_planning import served
    from tests.tiny import save_tiny

    (prompt := tmp_path / "short.jinja").write_text("{{ task }}: {{ keywords | join(' ') }}")
    training = {"epochs": 14, "batch_size": 7, "learning_rate": 1e-2, "method": "full"}
    tiny = VLM(model=save_tiny("llava", tmp_path / "tiny"), prompt=prompt, train=training)
    lessons, model = examples(tmp_path, videos=4), tmp_path / "model"
    model.mkdir()
    tiny.fit(lessons, [], tmp_path).export(model)
    with served(model, monkeypatch) as address:
        chat = {"use": "litellm", "model": f"openai/{model}", "api_base": address}
        spec = {"use": "llm", "chat": chat, "prompt": str(prompt), "instructions": None}
        with launched("--planner", json.dumps(spec)) as client:
            for lesson in lessons[:21:8]:
                fields = {"keywords": lesson.keywords, "image": encoded(lesson.image.read_bytes())}
                *steps, (_, plan) = events(post(client, lesson.task, STREAM, **fields))
                assert [step["text"] for _, step in steps] == plan["steps"] == lesson.customized
