"""Fits and pictures that several pages share."""
