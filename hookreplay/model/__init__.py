"""The frozen nouns that the stages hand on."""
