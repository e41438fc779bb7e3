"""Reading files as people really save them, for both training and serving."""
