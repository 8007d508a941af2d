import shutil

import pytest
import torch
from PIL import Image
from torch.testing import assert_close

from cppkit import InputError
from cppkit.files import cache_dir
from cppkit_plugins._hf.loading import load_model, load_processor
from cppkit_plugins._hf.vision import Vision, use_one_tile
from cppkit_plugins._hf.vision_cache import FeatureCache
from tests.tiny import KINDS, save_tiny


def loaded(kind, folder, side=None):
    model, processor = load_model(save_tiny(kind, folder), "cpu"), load_processor(folder)
    use_one_tile(processor, model.config, side)
    return model, processor


def picture(path, size=(50, 30)):
    Image.effect_mandelbrot(size, (-2, -1, 1, 1), 20).convert("RGB").save(path)
    return path


@pytest.mark.parametrize(("kind", "side"), [*((kind, None) for kind in KINDS), ("smolvlm", 16)])
def test_the_two_halves_give_the_models_own_image_features(kind, side, tmp_path):
    model, processor = loaded(kind, tmp_path, side)
    paths = [picture(tmp_path / "wide.png"), picture(tmp_path / "square.png", (60, 60))]
    together = Vision(model, processor).together([*paths, tmp_path / "missing.png"])
    assert list(together) == paths
    vision = Vision(model, processor)
    for path in paths:
        inputs = processor(text="<image>", images=Image.open(path), return_tensors="pt")
        ids, _ = inputs.pop("input_ids")[0].tolist(), inputs.pop("attention_mask")
        (expected,) = model.get_image_features(**inputs).pooler_output
        for features in (together[path], vision.features(path)):
            assert_close(vision.project(features), expected)
        tokens = vision.tokens(features.size)
        assert tokens == ids[-len(tokens) :]
        assert tokens.count(model.config.image_token_id) == len(expected)


def test_features_are_kept_by_tower_picture_content_and_size(tmp_path):
    model, processor = loaded("smolvlm", tmp_path)
    path = picture(tmp_path / "a.png")

    def files_after(path):
        Vision(model, processor).features(path)
        return len(list((cache_dir() / "features").iterdir()))

    assert files_after(path) == 1
    model.model.connector.modality_projection.proj.weight.data += 1
    assert files_after(type(path)(shutil.copy(path, tmp_path / "copy.png"))) == 1
    assert files_after(picture(path, (31, 30))) == 2
    use_one_tile(processor, model.config, 16)
    assert files_after(path) == 3
    model.model.vision_model.post_layernorm.weight.data += 1
    assert files_after(path) == 4


@pytest.mark.parametrize(("kind", "said"), [("llava", "one size"), ("smolvlm", "multiple of 16")])
def test_a_size_that_the_model_cannot_take_is_refused(kind, said, tmp_path):
    with pytest.raises(InputError, match=said):
        loaded(kind, tmp_path, side=20)


def test_a_full_cache_drops_what_earlier_runs_used_and_then_keeps_what_it_has():
    kilobyte = {"hidden": torch.zeros(250)}
    earlier = FeatureCache(3500)
    for key in "abc":
        earlier.put(key, kilobyte)
    cache = FeatureCache(3500)
    cache.get("a")
    for key in "def":
        cache.put(key, kilobyte)
    assert [key for key in "abcdef" if cache.get(key)] == ["a", "d", "e"]


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-9], lambda data: data.replace(b"size", b"sizz")],
    ids=["empty", "torn", "overwritten"],
)
def test_a_damaged_file_is_computed_and_stored_again(damage, tmp_path):
    model, processor = loaded("llava", tmp_path)
    path = picture(tmp_path / "a.png")
    first = Vision(model, processor).features(path)
    (file,) = (cache_dir() / "features").iterdir()
    whole = file.read_bytes()
    file.write_bytes(damage(whole))
    assert Vision(model, processor).features(path).hidden.equal(first.hidden)
    assert file.read_bytes() == whole
