"""What every layer needs: errors, messages, argument checks, compilation and workers.

Other packages may import: `arguments`, `arrays`, `cluster`, `errors`, `interrupts`, `jit`,
`lanes`, `notices`, `plain`, `progress`, `ranges`, `spills`, `version`, `wording`, `workers`.
"""
