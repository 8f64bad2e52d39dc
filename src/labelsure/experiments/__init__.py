"""Jobs whose true labels are known, recorded or generated, run many times to compare policies."""
