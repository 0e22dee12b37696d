"""The head of Susaiyah et al. (2020), as published. It is for comparison, and is not served."""
