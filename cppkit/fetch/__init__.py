"""Downloading published data sets: their annotations, and the videos that are still online."""

from cppkit.fetch.annotations import Published, fetch_annotations
from cppkit.fetch.videos import GONE_LIST, MISSING_LIST, Downloads, fetch_videos

__all__ = [
    "GONE_LIST",
    "MISSING_LIST",
    "Downloads",
    "Published",
    "fetch_annotations",
    "fetch_videos",
]
