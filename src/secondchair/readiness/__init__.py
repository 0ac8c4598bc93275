"""From counted outcomes to a verdict. Pure: no file, process or framework."""
