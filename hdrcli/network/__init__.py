"""The network that predicts an edit, and the model file that holds it."""
