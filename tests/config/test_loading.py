import jsonschema
import pytest
import yaml

from cppkit import InputError, Judge, Pipeline, build, discover, load_pipeline
from cppkit.config.json_schema import pipeline_schema
from tests.projects import write_pipeline

DATASET = "dataset: {use: table, path: steps.csv}\n"


def load(folder, text, *overrides):
    (folder / "mine.yaml").write_text(text, encoding="utf-8")
    return load_pipeline(folder / "mine.yaml", overrides)


def refusal(folder, text, *overrides):
    with pytest.raises(InputError) as raised:
        load(folder, text, *overrides)
    return str(raised.value)


def test_only_the_data_set_is_required(tmp_path):
    pipeline = load(tmp_path, DATASET)
    assert list(pipeline.planners) == ["typical", "all-steps", "keywords-only"]
    assert pipeline.output == tmp_path / "runs" / "mine"
    assert all(getattr(m, "judge", pipeline.judge) is pipeline.judge for m in pipeline.metrics)
    assert "dataset: this is required" in refusal(tmp_path, "seed: 1")


def test_every_error_is_reported_at_once_with_its_path_and_the_likely_name(tmp_path):
    message = refusal(
        tmp_path,
        "dataset: {use: tabel}\nplaners: {}\njudge: {use: cosine, treshold: 0.5}\n"
        "metrics: [a-sr, a-mac]\nseed: many\n",
    )
    assert "5 errors" in message
    assert "dataset: unknown dataset 'tabel'. Did you mean 'table'?" in message
    assert "planers: unknown option. Did you mean 'planners'?" in message
    assert "judge.treshold: unknown option. Did you mean 'threshold'?" in message
    assert "metrics.1: unknown metric 'a-mac'. Did you mean 'a-macc'?" in message
    assert "seed: " in message


def test_paths_start_at_the_file_and_those_set_at_the_working_folder(tmp_path, monkeypatch):
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    assert load(tmp_path, DATASET).dataset.path == tmp_path / "steps.csv"
    pipeline = load(tmp_path, DATASET, "dataset.path=other.csv", "output=out")
    assert pipeline.dataset.path == tmp_path / "elsewhere" / "other.csv"
    assert pipeline.output == tmp_path / "elsewhere" / "out"


def test_set_reaches_bare_names_lists_and_names_with_dots(tmp_path):
    text = DATASET + "planners: {llava-1.5: llava-1.5, blind: typical}\nmetrics: [a-sr]\nseed: 7"
    pipeline = load(
        tmp_path,
        text,
        "planners.llava-1.5.train.epochs=1",
        "planners.blind=",
        "metrics.0.judge=exact",
    )
    [(name, planner)] = pipeline.planners.items()
    assert (name, planner.train.epochs, planner.train.rank, planner.seed) == (
        "llava-1.5",
        1,
        128,
        7,
    )
    assert pipeline.metrics[0].mapper.judge == build(Judge, "exact")


def test_a_ref_gives_one_component_wherever_it_is_used(tmp_path):
    text = DATASET + (
        "shared: {gpt: {use: litellm, model: openai/gpt-6-luna}}\n"
        "planners: {gpt: {use: llm, chat: {ref: gpt}}}\njudge: {use: llm, chat: {ref: gpt}}\n"
    )
    pipeline = load(tmp_path, text)
    assert pipeline.planners["gpt"].chat is pipeline.judge.chat


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("judge: {ref: jduge}\nshared: {judge: exact}", "Did you mean 'judge'?"),
        ("judge: {ref: a}\nshared: {a: {ref: a}}", "refers to itself"),
        ("planners: {../up: typical}", "cannot name a folder"),
        ("planners: {a: typical, A: typical}", "case alone"),
        ("planners:\n  a: typical\n  a: all-steps", "line 4: the key 'a' is given twice"),
        ("planners:\n\ta: typical", "not tabs"),
        ("split:\xa0\n  seed: 3", "no-break space"),
        ("version: 2", "newer cppkit"),
        ("reference: customized", "needs a `label`"),
        ("seed: !!python/object/apply:os.getpid []", "line 2"),
        ("note: " + "[" * 5000, "deeper than the limit"),
        ("shared: &a {again: *a}", "limit"),
        ("# " + "x" * 2**20, "larger than the limit"),
        (
            "shared:\n  a0: &a0 [x, x]\n"
            + "".join(f"  a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
            "aliases expanded",
        ),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, cause):
    assert cause in refusal(tmp_path, DATASET + text)


def test_a_file_as_windows_saves_it_reads_the_same(tmp_path):
    text = DATASET + "planners:\n  no: typical\nlabel:\n"
    saved = load(tmp_path, "\ufeff" + text.replace("\n", "\r\n"))
    assert saved == load(tmp_path, text)
    assert list(saved.planners) == ["no"]


def test_a_spec_is_a_name_a_mapping_or_a_file(tmp_path):
    (tmp_path / "judge.yaml").write_text("use: cosine\nthreshold: 0.7\n")
    assert build(Judge, str(tmp_path / "judge.yaml")) == build(
        Judge, "{use: cosine, threshold: 0.7}"
    )
    with pytest.raises(InputError, match="Did you mean 'exact'"):
        build(Judge, "exakt")
    with pytest.raises(InputError, match="Cannot read"):
        build(Judge, str(tmp_path / "missing.yaml"))


def test_validating_reads_no_data(tmp_path, cli):
    path = write_pipeline(tmp_path, dataset={"use": "table", "path": "missing.csv"})
    assert cli("validate", path).code == 0
    assert cli("validate", path, "--set", "seed").code == 2


def test_set_reaches_into_defaults(tmp_path):
    settings = ["planners.typical=null", "planners.all-steps.repeat=3", "label.extractor.count=2"]
    pipeline = load(tmp_path, DATASET, *settings, "metrics.0.judge=exact")
    assert list(pipeline.planners) == ["all-steps", "keywords-only"]
    assert (pipeline.planners["all-steps"].repeat, pipeline.label.extractor.count) == (3, 2)


def test_a_slip_in_a_shared_spec_is_reported_once_where_it_is(tmp_path):
    text = (
        "shared: {near: {use: cosine, treshold: 1}}\nmetrics: [{use: a-sr, judge: {ref: near}}]\n"
    )
    message = refusal(tmp_path, DATASET + text + "judge: {ref: near}")
    assert message.endswith("yaml: shared.near.treshold: unknown option. Did you mean 'threshold'?")


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("{use: cosine, treshold: 1}", "shared.idle.treshold: unknown option"),
        ("{use: litelm, model: a/b}", "unknown component 'litelm'. Did you mean 'litellm'?"),
        ("cosin", "Did you mean 'cosine'?"),
        ("{model: a/b}", "shared.idle: expected a name"),
        ("{ref: gone}", "nothing is shared as 'gone'"),
    ],
)
def test_a_shared_spec_that_nothing_uses_is_checked_with_the_rest(tmp_path, spec, cause):
    message = refusal(tmp_path, f"{DATASET}seed: many\nshared: {{idle: {spec}}}")
    assert "2 errors" in message
    assert cause in message


@pytest.fixture(scope="module")
def schema():
    return jsonschema.Draft202012Validator(pipeline_schema(discover()))


@pytest.mark.parametrize(
    ("text", "is_valid"),
    [
        ("label: {extractor: {count: 2}}", True),
        ("label: {extractor: {cuont: 2}}", False),
        ("judge: {encoder: {device: cpu}}", True),
        ("metrics: [{use: a-sr, mapper: {judge: exact}}]", True),
        ("metrics: [{use: a-sr, judge: {threshold: 0.5}}]", False),
        ("planners: {a: {use: grounded, chat: {seed: 1}}, b: null}", True),
        ("planners: {a: {repeat: 2}}", False),
        ("planners: {a: {use: vlm, train: {learning_rate: 2e-4}}}", True),
        ("planners: {a: {use: vlm, train: {learning_rate: fast}}}", False),
        ("planners: {a: {use: vlm, train: {epochs: {try: [1, 2]}}}}", True),
        ("planners:\nmetrics:\nsplit:", True),
        ("shared: {idle: {use: llm, chat: {use: litellm, model: a/b}}, name: exact}", True),
        ("shared: {idle: {use: cosine, treshold: 1}}", False),
        ("shared: {brief: &b {epochs: 1}}\nplanners: {a: {use: vlm, train: *b}}", True),
        ("windows: {horizon: 0}", False),
    ],
)
def test_the_schema_and_the_loader_agree(tmp_path, schema, text, is_valid):
    assert schema.is_valid(yaml.safe_load(DATASET + text)) == is_valid
    assert (load if is_valid else refusal)(tmp_path, DATASET + text)


def test_planners_get_the_seed_of_a_pipeline_made_in_python():
    pipeline = Pipeline(dataset={"use": "table", "path": "t.csv"}, seed=7, planners={"a": "vlm"})
    assert pipeline.planners["a"].seed == 7
