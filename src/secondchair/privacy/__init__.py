"""Keeps personal details from models, and keys out of everything that is stored."""
