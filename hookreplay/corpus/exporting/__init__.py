"""Writing a corpus that is fit for git."""
