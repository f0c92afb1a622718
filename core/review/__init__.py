"""A case: its pictures, what the models proposed, what people decided, and the signature."""
