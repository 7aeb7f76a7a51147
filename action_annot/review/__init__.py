"""The desktop application in which a person checks and corrects annotations."""
