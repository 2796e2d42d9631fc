"""Records in, HTML out. Nothing here parses a reply or needs a kernel."""
