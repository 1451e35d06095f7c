"""The sections that a spec asks for: hypotheses, pairs of starts, surveys and sequential tests."""
