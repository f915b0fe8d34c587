"""The kinds of metadata that several formats hold. Each module takes bytes and gives bytes."""
