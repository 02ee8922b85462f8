"""Shows pages that scripts build, in the helper process."""
