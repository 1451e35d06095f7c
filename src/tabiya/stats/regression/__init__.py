"""Logistic and linear fits, with errors that allow for related rows."""
