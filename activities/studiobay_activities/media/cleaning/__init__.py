"""Taking noise out of speech and evening out its level. No step moves a sample or changes the length."""
