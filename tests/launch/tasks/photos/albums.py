"""Plain pictures in three colours, for a SigLIP of random weights that `transformers` saved."""

from pathlib import Path

import numpy as np
from PIL import Image

SIGLIP = Path(__file__).parents[3] / "stored/v1/tiny_siglip"
COLOURS = {"blue": (20, 20, 220), "green": (20, 220, 20), "red": (220, 20, 20)}
WORDS = "red", "green", "blue", "dark grey", "light square", "hat", "dark red", "light blue"


def picture(colour, seed=0):
    noise = np.random.default_rng(seed).integers(-15, 15, (12, 16, 3))
    return Image.fromarray((noise + COLOURS[colour]).astype(np.uint8))


def training_flags(folder):
    """Writes a set with 3 pictures of each class to train on and 2 to test, and a word list."""
    for split, seeds in ("train", (0, 1, 2)), ("test", (3, 4)):
        for colour in COLOURS:
            (place := folder / "set" / split / colour).mkdir(parents=True, exist_ok=True)
            for seed in seeds:
                picture(colour, seed).save(place / f"{seed}.png")
    (folder / "words.txt").write_text("\n".join(WORDS))
    return [f"--data={folder}/set", f"--words={folder}/words.txt", f"--config.siglip={SIGLIP}"]
