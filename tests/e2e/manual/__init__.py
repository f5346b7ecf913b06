"""What it takes to read the manual, and to do as it says."""
