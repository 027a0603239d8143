"""DICOM. Only pixels and geometry are read: no identity leaves this package."""
