"""`cppkit serve`: one planner behind an HTTP API and a page for a phone."""
