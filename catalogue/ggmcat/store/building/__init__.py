"""Making a catalogue file: its tables, their rows, and the swap that puts it in place.

Other packages may import: `build`.
"""
