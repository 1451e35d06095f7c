"""The words, tables and figures of the three commands. They compute no statistic."""
