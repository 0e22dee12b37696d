"""The taggers of Langton et al. (2020), as published. One serves only if its method is chosen."""
