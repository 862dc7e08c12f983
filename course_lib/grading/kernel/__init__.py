"""Where students' code runs: a confined IPython shell in a process of its own.

A Jupyter kernel would spend most of a submission's time starting and stopping, and needs sockets.
This one is forked with its imports done, and answers requests on a pipe.

`client` and `launcher` run in the grader; `server`, `shell` and `sandbox.confine` on the far side.
"""

MOST_PRINTED = 100_000  # characters kept for a cell, so under 400 kB
