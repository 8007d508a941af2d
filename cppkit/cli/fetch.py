"""`cppkit fetch`: download a published data set."""

from pathlib import Path
from typing import Annotated

import typer

from cppkit.cli.console import print_lines
from cppkit.errors import CppkitError, InputError, suggest
from cppkit.monitoring import monitor


def command(
    dataset: Annotated[str, typer.Argument(help="A published data set, such as crosstask.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", file_okay=False, help="Where to. Default: data/DATASET."),
    ] = None,
    videos: Annotated[
        bool, typer.Option("--videos", help="Also get the videos, with yt-dlp.")
    ] = False,
    limit: Annotated[
        int | None, typer.Option(min=1, help="Try at most this many more videos.")
    ] = None,
    mirror: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Get URL/<file> and URL/videos/<id>.mp4 instead."),
    ] = None,
) -> None:
    """Download a data set's published annotations, and on request its videos.

    Running it again resumes.
    """
    from cppkit.fetch import GONE_LIST, MISSING_LIST, Published, fetch_annotations, fetch_videos
    from cppkit.fetch.annotations import Downloadable
    from cppkit.registry import discover

    entries = discover().datasets.entries
    known = [name for name, entry in entries.items() if isinstance(entry.component, Downloadable)]
    if dataset not in known:
        raise InputError(f"'{dataset}' is not a data set to download.", suggest(dataset, known))
    if mirror and not mirror.startswith(("http://", "https://")):
        raise InputError("The mirror is not a web address.", "Begin it with https:// or http://.")
    folder = output or Path("data") / dataset
    release = entries[dataset].component.model_validate({"root": folder})
    if not isinstance(release, Published):
        raise InputError(f"The data set '{dataset}' does not state its licence.")

    monitor().notice(f"Licence: {release.licence}")
    listed = fetch_annotations(release, mirror)
    steps = sum(len(video.steps) for video in listed)
    print_lines(f"{folder} has the annotations of {len(listed):,} videos with {steps:,} steps.")
    if not videos:
        return

    monitor().notice("The videos belong to their uploaders, and their host's terms apply.")
    media = folder / "videos"
    state = fetch_videos(listed, media, mirror, limit)
    print_lines(f"{media} has {len(state.present):,} of the {len(listed):,} videos.")
    if (media / MISSING_LIST).exists():
        print_lines(f"The others are listed in {media / MISSING_LIST}.")
    if state.gone:
        print_lines(f"Gone from their host: {len(state.gone):,}, listed in {media / GONE_LIST}.")
    for video, cause in state.failed.items():
        monitor().warn(f"{video}: {cause}")
    if state.failed:
        hint = "Run the same command again to retry them."
        raise CppkitError(f"{len(state.failed):,} of the downloads failed.", hint)
