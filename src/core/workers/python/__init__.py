"""The worker that runs a project's Python functions. It needs only the standard library of Python 3.9."""
