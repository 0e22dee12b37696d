"""The tagger on MedMCQA: the figures of docs/evaluation/tagging.md."""
