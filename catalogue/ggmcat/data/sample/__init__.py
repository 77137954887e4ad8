"""From a table to what is analysed: its moments, and how many samples stand behind them.

Other packages may import: `design`, `independence`, `latent`, `missing_cells`, `preparation`,
`recipe`, `remarks`, `resampling`, `simulation`.
"""
