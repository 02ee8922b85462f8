"""Other sites that link to ours: the register, and the notices that tell them of a move."""
