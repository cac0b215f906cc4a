"""Findings, answers and verdicts as sentences, for pages, reports, the API and the commands alike."""
