"""Excel's .xlsx files: read as the user sees them, and filled in where they stand.

A workbook is a zip archive of XML parts. Loading one into a library and saving it again loses what
the library does not model, such as charts, shapes and the stored values of formulas. So we change
only the cells that we fill in, and copy all else byte for byte.
"""
