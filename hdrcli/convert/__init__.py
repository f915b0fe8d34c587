"""Original HDRnet checkpoints in; ONNX and .cube out."""
