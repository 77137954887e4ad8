"""Checking a catalogue: its laws, its proofs, and a second opinion on its rows.

Other packages may import: `verify`.
"""
