"""Reading a table as people save it."""

from studies.table.codes import KEEP_ALL
from studies.table.dates.stamps import orderliness
from studies.table.plain import LINE
from studies.table.reader import TableFile
from studies.table.spellings import add_spellings
from studies.table.table import Table, read_table, table_of_cells

__all__ = [
    "KEEP_ALL",
    "LINE",
    "Table",
    "TableFile",
    "add_spellings",
    "orderliness",
    "read_table",
    "table_of_cells",
]
