"""Specify, schedule, record and analyse an experiment of starts × conditions."""
