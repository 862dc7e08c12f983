"""The invoice desk: work an invoice workflow by hand. `Desk` is the logic, and has no widgets."""

from course_lib.plots.desk.actions import Desk
from course_lib.plots.desk.view import DeskView, invoice_desk

__all__ = ["Desk", "DeskView", "invoice_desk"]
