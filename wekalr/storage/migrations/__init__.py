"""What must be known of earlier releases to open their files."""
