"""The statistics that several algorithms share."""
