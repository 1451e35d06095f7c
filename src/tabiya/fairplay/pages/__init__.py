"""The words, tables and charts of the `fairplay` commands. They compute no statistic."""
