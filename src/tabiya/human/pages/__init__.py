"""The words, tables and charts of the `moves` commands. They compute no statistic."""
