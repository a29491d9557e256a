"""The trainable components, one subpackage a factory."""
