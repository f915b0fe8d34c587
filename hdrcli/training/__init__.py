"""Learning models from photos, and scoring them."""
