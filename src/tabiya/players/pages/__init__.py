"""The words, tables and charts of `tabiya players`."""
