"""The figures of docs/evaluation/review.md."""
