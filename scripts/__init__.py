"""Tools that make the files committed with the course."""
