"""Write the tables in ./examples: simulated measurements of plants, from a known graph."""

from pathlib import Path

import numpy as np
import pandas as pd

ROWS = 120
SEED = 0

# Each variable's mean, standard deviation and decimals.
VARIABLES = {
    "sunlight": (7.5, 1.4, 1),
    "water": (420, 70, 0),
    "nitrogen": (24, 5, 1),
    "leaf_area": (185, 32, 0),
    "root_mass": (11, 2.2, 2),
    "height": (64, 9, 1),
    "flowers": (18, 4, 0),
    "seed_mass": (3.6, 0.7, 2),
}

PARTIAL_CORRELATIONS = {
    ("sunlight", "leaf_area"): 0.40,
    ("sunlight", "water"): -0.40,
    ("water", "root_mass"): 0.40,
    ("nitrogen", "root_mass"): 0.35,
    ("root_mass", "height"): 0.35,
    ("leaf_area", "height"): 0.40,
    ("leaf_area", "flowers"): 0.30,
    ("flowers", "seed_mass"): 0.50,
}


def plants(rows: int = ROWS, seed: int = SEED, without: tuple[str, ...] = ()) -> pd.DataFrame:
    precision = pd.DataFrame(np.eye(len(VARIABLES)), index=[*VARIABLES], columns=[*VARIABLES])
    for (a, b), value in PARTIAL_CORRELATIONS.items():
        precision.loc[a, b] = precision.loc[b, a] = 0 if (a, b) == without else -value
    root = np.linalg.cholesky(np.linalg.inv(precision))
    root /= np.linalg.norm(root, axis=1, keepdims=True)
    scores = np.random.default_rng(seed).standard_normal((rows, len(VARIABLES))) @ root.T
    return pd.DataFrame(
        {
            name: [f"{mean + deviation * score:.{decimals}f}" for score in column]
            for (name, (mean, deviation, decimals)), column in zip(
                VARIABLES.items(), scores.T, strict=True
            )
        }
    )


if __name__ == "__main__":
    examples = Path("examples")
    examples.mkdir(exist_ok=True)
    plants().to_csv(examples / "plants.csv", index=False)
    plants().head(4).to_csv(examples / "pilot.csv", index=False)
    # In clay, more water does not go with more roots.
    soils = {"clay": plants(200, 1, without=("water", "root_mass")), "sand": plants(250, 2)}
    pd.concat(soils, names=["soil"]).droplevel(1).to_csv(examples / "gardens.csv")
    print(f"Wrote 3 tables of {len(VARIABLES)} variables in {examples}")
