"""Other answers to every exercise: one module for each notebook, named like its checks.

A module has `RIGHT`, from an exercise's name to right answers that are built differently from the
solution, and `WRONG`, from its name to pairs of a plausible wrong answer and words from the message
meant for it. test_exercises.py tries them all.
"""
