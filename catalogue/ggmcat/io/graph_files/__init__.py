"""Files of graphs. `reader` tells the formats apart, and gives each to the module that reads it.

Other packages may import: `matching`, `source`.
"""
