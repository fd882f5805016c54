"""What people vouch for where the checker cannot."""
