"""Reads files, SQL queries and DataFrames as tables of text cells."""
