"""What has been seen: exact weights by label, by branch and by feature."""
