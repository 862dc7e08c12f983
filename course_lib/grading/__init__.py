"""The instructor's side, built on nbgrader's extension points."""
