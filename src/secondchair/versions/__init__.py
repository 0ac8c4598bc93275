"""What a team is made of, and the hash of it that is its version. Pure, except that it reads the team's files."""
