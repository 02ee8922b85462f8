"""The register of outside links, and the notices for their owners."""
