"""Lesson files, the form that makes one, and saved web pages."""
