"""From format 0001, which kept the latest state of a case, to 0002, which keeps proposals and decisions."""
