class OmgimError(Exception):
    """A failure that the user can mend. The message names its cause."""
