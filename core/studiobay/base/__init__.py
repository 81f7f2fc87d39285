"""Strict models, problems, money, times and redaction. It imports only pydantic."""
