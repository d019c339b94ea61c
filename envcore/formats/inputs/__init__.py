"""Reading the files that an import is given."""
