"""Judge predictions: scoring rules, ROC curves and conformal p-values."""
