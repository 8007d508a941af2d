"""What the published data sets share: their options, split files and media folders."""

from cppkit_plugins.datasets._published.dataset import YOUTUBE, PublishedDataset, Seconds, read_json

__all__ = ["YOUTUBE", "PublishedDataset", "Seconds", "read_json"]
