"""DICOM over the network: pictures from scanners, and reports to an archive."""
