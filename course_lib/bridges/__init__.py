"""Bridges to the world outside the course. Import the module that you need."""
