"""The games that models are trained and scored on: their split by date, and their biases."""
