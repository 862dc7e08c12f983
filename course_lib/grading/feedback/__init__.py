"""A page for each student, and a report on the class for the instructor."""
