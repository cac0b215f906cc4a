"""Reading a spreadsheet: files/ gives cells, layouts/ a tidy table, roles/ its columns' roles, cells/ values."""
