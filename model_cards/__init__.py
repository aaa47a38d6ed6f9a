"""Recipes and cards. The folders of the ready models ship in the package."""
