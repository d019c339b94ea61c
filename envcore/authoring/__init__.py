"""For the authors of environments: a package to start from, and a checker."""
