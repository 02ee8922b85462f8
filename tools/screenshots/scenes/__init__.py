"""Each module has `scenes(stage)`, which sets screens up one by one and yields (name, widget)."""
