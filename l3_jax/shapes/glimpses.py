"""Fixed attention: a few small crops, each centred on a bright spot. Nothing here knows a shape."""

from typing import NamedTuple

import chex
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, UInt8

from l3_jax.shapes.rendering import SIDE

GLIMPSES = 6
PATCH = 16
_AREA = 24  # pixels around a spot that a glimpse can draw on
_BLUR, _RADIUS, _HUE_TOLERANCE, _DARK = 1.5, 8.0, 0.5, 0.2


class Glimpses(NamedTuple):
    """Holds the form, the colour and the place of each glimpse of an image."""

    patches: Float[Array, "glimpses patch patch"]  # the brightness of pixels of the spot's hue
    colours: Float[Array, "glimpses 3"]
    places: Float[Array, "glimpses 2"]  # row and column, from 0 to 1


@jax.numpy_rank_promotion("allow")
def take_glimpses(image: UInt8[Array, "64 64 3"]) -> Float[Array, "glimpses features"]:
    """Looks at the brightest spot, dims what it has seen, and looks again."""
    chex.assert_shape(image, (SIDE, SIDE, 3))
    half = _AREA // 2
    rgb = jnp.pad(image.astype(float) / 255, ((half, half), (half, half), (0, 0)))
    pixels, local = jnp.arange(SIDE), jnp.arange(_AREA)
    blur = jnp.exp(-0.5 * ((pixels[:, None] - pixels) / _BLUR) ** 2)

    def look(unseen: Array, _: None) -> tuple[Array, Array]:
        spot = jnp.divmod(jnp.argmax(blur @ unseen[half:-half, half:-half] @ blur), SIDE)
        ink = jax.lax.dynamic_slice(unseen, spot, (_AREA, _AREA))
        area = jax.lax.dynamic_slice(rgb, (*spot, 0), (_AREA, _AREA, 3))
        colour = area[half - 1 : half + 2, half - 1 : half + 2].mean((0, 1))
        unlike = jnp.sum((_hue(area) - _hue(colour)) ** 2, -1) / _HUE_TOLERANCE**2
        alike = ink * jnp.exp(-(unlike**2))

        centre = jnp.full(2, float(half))
        for _step in range(3):  # mean shift
            rows, columns = local - centre[:, None]
            seen = alike * jnp.clip(_RADIUS + 0.5 - jnp.hypot(rows[:, None], columns), 0, 1)
            centre += jnp.stack([seen.sum(1) @ rows, seen.sum(0) @ columns]) / (seen.sum() + 1e-3)

        samples = centre[:, None] + jnp.arange(PATCH) - (PATCH - 1) / 2
        down, across = jnp.maximum(1 - jnp.abs(samples[..., None] - local), 0)
        patch = down @ alike @ across.T / jnp.maximum(alike.max(), 3 * _DARK)
        place = (jnp.stack(spot) + centre - half) / SIDE
        unseen = jax.lax.dynamic_update_slice(unseen, ink - seen, spot)
        return unseen, jnp.concatenate([patch.ravel(), colour, place])

    _, features = jax.lax.scan(look, rgb.max(-1), length=GLIMPSES)
    return features


def unpack(features: Float[Array, "glimpses features"]) -> Glimpses:
    """Splits the features of `take_glimpses` into their parts."""
    patches, colours, places = jnp.split(features, [PATCH**2, PATCH**2 + 3], -1)
    return Glimpses(patches.reshape(-1, PATCH, PATCH), colours, places)


def _hue(rgb: Array) -> Array:
    return rgb / jnp.maximum(rgb.max(-1, keepdims=True), _DARK / 4)
