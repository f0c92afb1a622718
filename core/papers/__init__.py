"""The three papers: what each claims, and its method run on a picture, stage by stage."""
