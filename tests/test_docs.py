"""The docs' commands, YAML and Python really work, and so does every YAML file."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import jsonschema
import pytest
import typer.main
import yaml

import cppkit
from cppkit.cli import app
from cppkit.config.json_schema import pipeline_schema
from cppkit.config.schema import LabelOptions, Pipeline, SplitOptions, WindowOptions
from tests.projects import ROOT

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
YAML_FILES = [
    path
    for folder in ("benchmarks", "cppkit", "examples", "plugins")
    for path in sorted((ROOT / folder).rglob("*.yaml"))
    if not {"runs", "data"} & set(path.relative_to(ROOT).parts)
]
SPECS = {"planner": cppkit.Planner, "judge": cppkit.Judge, "annotator": cppkit.Annotator}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language, before=""):
    return re.findall(f"{before}```{language}\n(.*?)```", page.read_text(), flags=re.DOTALL)


def commands(block):
    """The arguments of each cppkit command, also where a launcher starts it."""
    for line in block.replace("\\\n", " ").splitlines():
        if found := re.match(r"(?:.* -m |[A-Z_]+=\S+ |\.venv/bin/)?cppkit (.*)", line):
            words = shlex.split(found[1], comments=True)
            yield words[: next((n for n, w in enumerate(words) if w in (">", "|")), None)]


@pytest.fixture(scope="module")
def registries():
    """With the example plugin's components, which its pipeline needs."""
    found = cppkit.discover()
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT / "examples" / "plugin")
        import cppkit_markov

        if "keyword-chain" not in found.planners.entries:
            cppkit_markov.cppkit_register(found)
    return found


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples", ignore=shutil.ignore_patterns("runs"))
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("path", YAML_FILES, ids=lambda path: str(path.relative_to(ROOT)))
def test_every_yaml_file_is_valid(path, registries):
    if path.parent.name == "accelerate":
        from accelerate.commands.config.config_args import load_config_from_file

        assert load_config_from_file(str(path)).num_processes > 1
    else:
        assert cppkit.load_pipeline(path, registries=registries).planners
        jsonschema.validate(yaml.safe_load(path.read_text()), pipeline_schema(registries))


@each_page
def test_every_command_parses_and_what_it_names_is_valid(page, registries, monkeypatch):
    monkeypatch.chdir(ROOT)
    group = typer.main.get_command(app)
    for name, *arguments in (
        words for b in blocks(page, "(?:sh|console)") for words in commands(b)
    ):
        given = group.commands[name].make_context(name, arguments).params
        pipeline = str(given.get("pipeline", ""))
        if pipeline.startswith(("examples/", "benchmarks/")):
            cppkit.load_pipeline(pipeline, given["settings"] or [], registries)
        for option, protocol in SPECS.items():
            if str(given.get(option)).startswith("{"):
                assert isinstance(cppkit.build(protocol, given[option]), protocol)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if "<!-- run -->" in p.read_text()], ids=lambda p: p.name
)
def test_the_commands_that_need_no_model_run(page, checkout, cli):
    for block in blocks(page, "sh", before="<!-- run -->\n"):
        for words in commands(block):
            code, _, err = cli(*words)
            assert code == 0, f"cppkit {shlex.join(words)}: {err}"


@each_page
def test_every_yaml_block_is_part_of_a_valid_pipeline(page, tmp_path, registries):
    for block in blocks(page, "yaml"):
        keys = yaml.safe_load(block)
        if "use" in keys:  # a planner's spec file
            keys = {"planners": {"mine": keys}}
        path = tmp_path / "pipeline.yaml"
        path.write_text(yaml.safe_dump({"dataset": {"use": "table", "path": "t.csv"}, **keys}))
        assert cppkit.load_pipeline(path, registries=registries)


@each_page
def test_every_link_leads_to_a_file_and_a_heading(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), flags=re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_plugin_guides_python_runs():
    names = {"__name__": __name__}
    for block in blocks(ROOT / "docs" / "plugins.md", "python"):
        exec(block, names)
    assert names["Echo"]().plan([cppkit.Query(task="t", keywords=["k"])])[0].steps == ["Use k"]
    assert names["Mine"](chat={"use": "litellm", "model": "openai/x"}).vocabulary == []


def test_the_reference_has_every_key_and_command():
    text = (ROOT / "docs" / "reference.md").read_text()
    keys = [name for name in Pipeline.model_fields if name not in ("split", "windows")]
    keys += [f"label.{name}" for name in LabelOptions.model_fields]
    keys += [f"split.{name}" for name in SplitOptions.model_fields]
    keys += [f"windows.{name}" for name in WindowOptions.model_fields]
    assert [key for key in keys if f"| `{key}` |" not in text] == []
    assert [name for name in typer.main.get_command(app).commands if f"`{name}" not in text] == []


def test_the_library_example_runs(checkout, capsys):
    runpy.run_path("examples/library.py")
    assert "Chill it" in capsys.readouterr().out


def test_the_drawn_table_is_what_its_script_writes(checkout):
    runpy.run_path("examples/quickstart/draw.py")["main"](Path("again"))
    kept = checkout / "examples" / "quickstart" / "drawn"
    assert Path("again/steps.csv").read_text() == (kept / "steps.csv").read_text()
    assert {p.name for p in Path("again").iterdir()} == {p.name for p in kept.iterdir()}
