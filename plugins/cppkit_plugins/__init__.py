"""The built-in plugins. Each registers through an entry point, like any third party's."""

import cppkit  # noqa: F401 (it redirects the paths of modules that have moved)
