"""What each kind of request holds. One file a domain."""
