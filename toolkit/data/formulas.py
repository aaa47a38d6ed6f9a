"""Keep a spreadsheet from running text in a CSV file as a formula, in a way that reading undoes."""

import re

FORMULA = re.compile(r"(?![-+]\d+(\.\d+)?\Z)'*[=+\-@\t\r]")


def guard(cell: str) -> str:
    return "'" + cell if FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell, 1) else cell
