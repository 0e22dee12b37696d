"""The editors' library of advice, its tagger, and quizzes."""
