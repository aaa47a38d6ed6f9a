"""Sizes past which input is refused. Each is far above real use."""

MAX_LINE_LENGTH = 10_000_000  # characters in a line, or in one item of a JSON array
MAX_LINES_IN_ROW = 1_000  # lines that the quoted cells of one CSV row may run over
MAX_ROWS_ABOVE_HEADER = 50
MAX_PAIRS_IN_DOCUMENT = 1_000_000
MAX_SHEET_ROWS = 1_048_576  # Excel's own
MAX_CELL_LENGTH = 32_767  # Excel's own
