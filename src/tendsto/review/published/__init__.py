"""FLAL (Kosan et al. 2023), as published. It is for comparison, and is not served."""
