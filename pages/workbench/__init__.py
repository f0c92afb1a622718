"""The one workbench that all tools share."""
