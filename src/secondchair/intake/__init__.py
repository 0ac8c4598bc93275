"""From exports to tickets."""
