"""The steps of `forecast_games` that follow running the model."""
