"""The record of turns, budgets, requests and tokens, on SQLite or PostgreSQL."""
