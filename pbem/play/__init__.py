"""What correspondence play means. It knows no MIME and no HTTP."""
