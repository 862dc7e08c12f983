"""The practice checks of the lessons, with their worked answers: one package a lesson."""
