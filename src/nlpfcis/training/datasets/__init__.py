"""MaChAmp's dataset files: reading them, training on them, and writing predictions in their shape."""
