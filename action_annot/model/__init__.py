"""Plain typed values, the settings and the cell file."""
