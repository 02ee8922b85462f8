"""The parts that every screen is built from. All of them show the text that they are given as plain text."""
