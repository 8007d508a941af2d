from collections import Counter

import pytest

from cppkit import InputError
from cppkit_plugins.datasets.coin import Coin, readable
from cppkit_plugins.datasets.crosstask import CrossTask
from cppkit_plugins.datasets.youcook2 import YouCook2
from tests.releases import COIN, CROSSTASK, YOUCOOK2, write_files


@pytest.fixture
def root(tmp_path):
    return write_files(tmp_path, CROSSTASK | COIN | YOUCOOK2)


def test_crosstask_steps_are_in_time_order_with_ties_and_repeats_kept(root):
    video = CrossTask(root=root).videos()[0]
    assert (video.id, video.task, video.split) == ("-a_b", "Brew Tea", None)
    assert video.plan == ["boil water", "add tea", "pour", "pour"]
    assert video.url == "https://www.youtube.com/watch?v=-a_b"


@pytest.mark.parametrize(
    ("name", "task"),
    [
        ("ReplaceCDDriveWithSSD", "Replace CD Drive With SSD"),
        ("MakeRJ45Cable", "Make RJ45 Cable"),
        ("SetUpAHamsterCage", "Set Up A Hamster Cage"),
        ("UseEpinephrineAuto-injector", "Use Epinephrine Auto-injector"),
    ],
)
def test_coin_classes_become_readable(name, task):
    assert readable(name) == task


def test_subsets_are_splits_in_youcook2_and_on_request_in_coin(root):
    assert [(v.task, v.split) for v in YouCook2(root=root).videos()] == [
        ("toast", "train"),
        ("toast", "test"),
    ]
    assert [video.split for video in Coin(root=root).videos()] == [None, None]
    assert [video.split for video in Coin(root=root, subsets=True).videos()] == ["train", "test"]


@pytest.mark.parametrize(
    "text",
    [
        "-a_b\n",
        "\ufeff# held out\r\n-a_b \r\n\r\n",
        "7/-a_b",
        "7,-a_b,https://example.org/watch",
        '["-a_b"]',
        '[{"vid": "-a_b", "task": "7"}, {"vid": "-a_b", "task": "7"}]',
        '[{"id": {"vid": "-a_b"}, "instruction_len": 3}]',
        '[{"-a_b": {"class": "BrewTea"}}]',
    ],
)
def test_split_files_in_each_form_leave_other_videos_out(root, text):
    write_files(root, {"test.txt": text, "train.txt": "second"})
    splits = {"train": root / "train.txt", "test": root / "test.txt"}
    assert [v.split for v in CrossTask(root=root, splits=splits).videos()] == [
        "test",
        "train",
        None,
    ]


def test_unknown_ids_in_a_split_are_counted(root, caplog):
    write_files(root, {"test.txt": "second\nstranger"})
    CrossTask(root=root, splits={"test": root / "test.txt"}).videos()
    assert "1 of 2 entries" in caplog.text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("second", "second is in both the train and the test split"),
        ("stranger", "names no video"),
        ('["third",', "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ("[3]", "entry 1"),
    ],
    ids=range(5),
)
def test_a_faulty_split_file_is_refused(root, text, cause):
    write_files(root, {"test.txt": text, "train.txt": "second"})
    splits = {"train": root / "train.txt", "test": root / "test.txt"}
    with pytest.raises(InputError, match=cause):
        CrossTask(root=root, splits=splits).videos()


def test_a_partial_media_folder_may_mix_videos_and_frames(root):
    names = ["-a_b/step00.jpg", "-a_b/step02.png", "second.MKV", "third.mp4.part"]
    media = write_files(root / "media", dict.fromkeys(names, ""))
    first, second, third = CrossTask(root=root, media=media).videos()
    assert [step.image for step in first.steps] == [media / names[0], None, media / names[1], None]
    assert (first.media, second.media, third.media) == (None, media / "second.MKV", None)


def test_frames_counted_from_one_are_refused(root):
    with pytest.raises(InputError, match="counted from step00"):
        CrossTask(root=root, media=write_files(root / "m", {"second/step01.jpg": ""})).videos()


def test_an_id_does_not_lead_out_of_the_media_folder(root):
    outside = COIN["COIN.json"].replace('"one"', '"../outside"')
    files = {"COIN.json": outside, "outside.mp4": "", "outside/step00.jpg": "", "m/two.mp4": ""}
    video = Coin(root=write_files(root, files), media=root / "m").videos()[0]
    assert (video.media, video.steps[0].image) == (None, None)


@pytest.mark.parametrize(("name", "cause"), [("absent", "Cannot read"), ("annotations", "nothing")])
def test_a_media_folder_of_no_use_is_an_error(root, name, cause):
    with pytest.raises(InputError, match=cause):
        CrossTask(root=root, media=root / name).videos()


@pytest.mark.parametrize(
    ("dataset", "files", "cause"),
    [
        (CrossTask, {"annotations/7_x.csv": "1,0,1\n0,1,2"}, r"7_x.csv, line 2"),
        (CrossTask, {"annotations/8_x.csv": "1,0,1"}, "is not named"),
        (CrossTask, {"annotations/7_x.csv": "1,0,1\n" * 501}, "limit of 500 steps"),
        (CrossTask, {"tasks_primary.txt": "7\nBrew Tea\n"}, "published layout"),
        (Coin, {"COIN.json": '{"database": {"a": {}}}'}, "database: a: class"),
        (YouCook2, {"label_foodtype.csv": "5,soup"}, "lacks the recipe 101"),
    ],
)
def test_a_damaged_release_is_named(root, dataset, files, cause):
    with pytest.raises(InputError, match=cause):
        dataset(root=write_files(root, files)).videos()


def test_a_wrong_root_points_to_fetch(tmp_path):
    with pytest.raises(InputError, match="cppkit fetch"):
        Coin(root=tmp_path).videos()


def test_the_real_crosstask_has_the_published_counts(real_data):
    root = real_data / "crosstask"
    splits = {name: root / "splits" / f"{name}_list.json" for name in ("train", "test")}
    videos = CrossTask(root=root, splits=splits).videos()
    windows = Counter(video.split for video in videos for _ in video.steps)
    assert (len(videos), windows.total(), windows["test"]) == (2750, 20919, 6163)


def test_the_real_coin_and_youcook2_have_their_counts(real_data):
    videos = Coin(root=real_data / "coin").videos()
    assert (len(videos), sum(len(video.steps) for video in videos)) == (10361, 40590)
    videos = YouCook2(root=real_data / "youcook2", media=real_data / "youcook2/frames").videos()
    frames = Counter(video.split for video in videos for step in video.steps if step.image)
    assert frames == {"train": 1350, "test": 225}
